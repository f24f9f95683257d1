import {
  type Context,
  narrowerMode,
  type PermissionMode,
  type Preset,
  type Projection,
  type Session,
  type SessionChoices,
  type SessionEventMap,
  type SessionEventType,
  type SessionOptions,
  type SessionOptionsService,
} from '#sdk'
import { SessionChoiceSchemas } from '#sdk/shared/choices'
import { keptDefaults, type KeptDefaults } from './kept-defaults.ts'

export const name = 'session-options'
export const inject = ['settings', 'sessions', 'sessionProjections']

type Defaults = SessionEventMap['session/defaults']

const choices: Projection<'choices'> = {
  key: 'choices',
  onCopy: 'reset-on-import',
  init: () => ({}),
  apply(state, { type, data }) {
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
  sessionProjections.register(keptDefaults)
  const keptBy = (session: Session): KeptDefaults => sessionProjections.stateOf(session, 'keptDefaults')
  // Not injected, because the presets need this service to tell which one a session has.
  const findPreset = (id?: string): Preset | undefined => (id ? ctx.get('presets')?.find(id) : undefined)

  /** Each setting is checked against its file on every read, so only those that are wanted are read. */
  function defaultsOf(chosen: SessionChoices, cwd?: string, kept?: KeptDefaults): Omit<SessionOptions, 'plan'> {
    const own = kept?.recorded ?? kept?.used ?? {}
    return {
      get model() {
        return own.model ?? model.get(cwd)
      },
      get reasoningEffort() {
        return own.model ? own.reasoningEffort : effort.get(cwd)
      },
      get preset() {
        return findPreset(own.preset)?.id ?? preset.get(cwd)
      },
      get mode() {
        if (kept?.recorded?.mode) return kept.recorded.mode
        const ofPreset =
          cwd === undefined || chosen.preset || preset.flag() ? undefined : findPreset(preset.get())?.mode
        const now = ofPreset ?? mode.get()
        // The mode of an earlier request may have come from a flag, so it can only narrow.
        return narrowerMode(now, kept?.used.mode ?? now)
      },
    }
  }

  function resolve(chosen: SessionChoices, cwd?: string, kept?: KeptDefaults): SessionOptions {
    const defaults = defaultsOf(chosen, cwd, kept)
    const find = (id?: string): Preset | undefined => (cwd === undefined ? undefined : findPreset(id))
    const presetId = (): string => preset.flag() ?? chosen.preset ?? preset.get(cwd)
    // A new default preset changes the tools and the prompt, but does not bring its model.
    const firstPreset = (): Preset | undefined => find(preset.flag() ?? chosen.preset ?? defaults.preset)

    /** A preset that only the workspace named can narrow what the user would have had, and never widen it. */
    function presetMode(): PermissionMode {
      const users = find(preset.flag() ?? chosen.preset)?.mode ?? defaults.mode
      return narrowerMode(firstPreset()?.mode ?? users, narrowerMode(users, find(presetId())?.mode ?? users))
    }

    return {
      ...chosen,
      get model() {
        return model.flag() ?? chosen.model ?? firstPreset()?.model ?? defaults.model
      },
      get reasoningEffort() {
        return effort.flag() ?? chosen.reasoningEffort ?? defaults.reasoningEffort
      },
      get preset() {
        return presetId()
      },
      get mode() {
        return mode.flag() ?? chosen.mode ?? presetMode()
      },
    }
  }

  /** Records the defaults that the session does not have yet. What a flag gives lasts for one run, and is left out. */
  function keepDefaults(session: Session, kept: KeptDefaults = keptBy(session)): void {
    const { recorded } = keptBy(session)
    const defaults = defaultsOf(sessionProjections.stateOf(session, 'choices'), session.header.cwd, kept)
    const missing: Defaults = {
      ...(!recorded?.model && !model.flag() && { model: defaults.model, reasoningEffort: defaults.reasoningEffort }),
      ...(!recorded?.preset && !preset.flag() && { preset: defaults.preset }),
      ...(!recorded?.mode && !mode.flag() && { mode: defaults.mode }),
    }
    if (missing.model ?? missing.preset ?? missing.mode) session.append('session/defaults', missing)
  }

  ctx.on('agent/pre-step', ({ agent, step }, next) => {
    if (step === 1) keepDefaults(agent.session)
    return next()
  })
  // A fork from before the first turn has no record of its own.
  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'session/forked') keepDefaults(session, keptBy(ctx.sessions.open(data.from)))
  })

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
    const options = resolve(sessionProjections.stateOf(session, 'choices'), session.header.cwd, keptBy(session))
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
