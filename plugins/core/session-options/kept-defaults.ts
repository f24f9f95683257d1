import { PERMISSION_MODES, type PermissionMode, type Projection, type SessionEventMap, textOf } from '#sdk'

type Defaults = SessionEventMap['session/defaults']

export interface KeptDefaults {
  /** Absent until a turn has recorded them. */
  recorded?: Defaults
  /** What the latest requests were made with. A log without a record is judged by it. */
  used: Defaults
  /** The running turn has gone over to the fallback model, which is not the session's own. */
  fellBack?: boolean
}

declare module '#sdk/session' {
  interface ProjectionStates {
    keptDefaults: KeptDefaults
  }
}

function modeIn(situation: string): PermissionMode | undefined {
  return PERMISSION_MODES.find((mode) => situation.includes(`\nPermission mode: ${mode}.`))
}

export const keptDefaults: Projection<'keptDefaults'> = {
  key: 'keptDefaults',
  onCopy: 'reset-on-import',
  init: () => ({ used: {} }),
  apply(state, { type, data }) {
    const using = (more: Defaults): KeptDefaults => ({ ...state, used: { ...state.used, ...more } })
    switch (type) {
      case 'session/defaults':
        return { ...state, recorded: { ...state.recorded, ...data } }
      // Until the model is told of a mode, as it never is with a fixed prompt, only `ask` can be assumed.
      case 'request/header': {
        const route = { model: `${data.provider}/${data.model}`, reasoningEffort: data.reasoningEffort }
        return state.fellBack ? state : using({ ...route, mode: state.used.mode ?? 'ask' })
      }
      case 'request/sections':
        return using({ preset: data.preset })
      case 'user/message': {
        const { id, source, content } = data.message
        const mode = source.kind === 'plugin' && id.startsWith('context:situation:') && modeIn(textOf(content))
        return mode ? using({ mode }) : state
      }
      case 'model/fallback':
        return { ...state, fellBack: true }
      case 'turn/end':
        return state.fellBack ? { ...state, fellBack: false } : state
      default:
        return state
    }
  },
}
