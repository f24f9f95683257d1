import {
  type Context,
  narrowerMode,
  type PermissionMode,
  type Preset,
  type Projection,
  type Setting,
  type Session,
  type SessionChoices,
  type SessionEventType,
  type SessionOptions,
  type SessionOptionsService,
} from '#sdk'
import { SessionChoiceSchemas } from '#sdk/choices'

export const name = 'session-options'
export const inject = ['settings', 'sessionProjections']

const choices: Projection<'choices'> = {
  key: 'choices',
  stateVersion: 1,
  init: () => ({}),
  apply(state, { type, data }) {
    if (type === 'session/imported') return {}
    return type === 'session/choices' ? { ...state, ...data } : state
  },
}

const OUTDATING = new Set<SessionEventType>(['session/choices', 'step/end', 'request/error', 'approval/decided'])

export function apply(ctx: Context): void {
  const { settings, sessionProjections } = ctx
  const schemas = SessionChoiceSchemas
  const model = settings.define({ key: 'model', schema: schemas.model.optional(), workspace: true })
  const effort = settings.define({
    key: 'reasoningEffort',
    schema: schemas.reasoningEffort.optional(),
    workspace: true,
  })
  const preset = settings.define({ key: 'preset', schema: schemas.preset.default('standard'), workspace: true })
  const mode = settings.define({ key: 'mode', schema: schemas.mode.default('ask') })
  sessionProjections.register(choices)

  function resolve(chosen: SessionChoices, cwd?: string): SessionOptions {
    const pick = <Value>(setting: Setting<Value>, choice?: Value): Value => setting.flag() ?? choice ?? setting.get(cwd)
    // Not injected, because the presets need this service to tell which one a session has.
    const find = (id: string): Preset | undefined => (cwd === undefined ? undefined : ctx.get('presets')?.find(id))
    const inForce = (): Preset | undefined => find(pick(preset, chosen.preset))

    /** A preset that only the workspace named can narrow what the user would have had, and never widen it. */
    function presetMode(): PermissionMode {
      const users = find(preset.flag() ?? chosen.preset ?? preset.get())?.mode ?? mode.get()
      return narrowerMode(users, inForce()?.mode ?? users)
    }

    // Each setting is checked against its file on every read, so only those that are wanted are read.
    return {
      ...chosen,
      get model() {
        return pick(model, chosen.model ?? inForce()?.model)
      },
      get reasoningEffort() {
        return pick(effort, chosen.reasoningEffort)
      },
      get preset() {
        return pick(preset, chosen.preset)
      },
      get mode() {
        return mode.flag() ?? chosen.mode ?? presetMode()
      },
    }
  }

  // A step asks dozens of times. Within one, the files are read once, and a change that is noticed counts at once.
  const running = new Map<Session, SessionOptions | undefined>()
  const forget = (): void => running.forEach((_, session) => running.set(session, undefined))
  ctx.on('settings/changed', forget)
  ctx.on('presets/changed', forget)
  ctx.on('session/event', (session, { type }) => {
    if (type === 'turn/end') running.delete(session)
    else if (type === 'turn/start' || (running.has(session) && OUTDATING.has(type))) running.set(session, undefined)
  })

  function optionsOf(session: Session): SessionOptions {
    const known = running.get(session)
    if (known) return known
    const options = resolve(sessionProjections.stateOf(session, 'choices'), session.header.cwd)
    if (!running.has(session)) return options
    const fixed = { ...options }
    running.set(session, fixed)
    return fixed
  }

  ctx.provide('sessionOptions', {
    of: optionsOf,
    defaults: (cwd, chosen = {}) => resolve(chosen, cwd),
  } satisfies SessionOptionsService)
}
