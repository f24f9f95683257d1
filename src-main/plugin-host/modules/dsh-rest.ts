// The rest of dsh's packages. Importing a name is harmless, as a plugin often needs it only for a feature that is off.
import { BridleError } from '#sdk/errors'

function standIn(module: string, name: string): unknown {
  // By dsh's conventions these are a class of errors with a code, and a cast to a branded string.
  if (/^[A-Z]\w*Error$/.test(name))
    return class extends Error {
      override name = name
      constructor(
        message: string,
        readonly code?: string,
        options?: ErrorOptions,
      ) {
        super(message, options)
      }
    }
  if (/^[A-Z]\w*Id$/.test(name)) return (id: string) => id

  const refuse = (): never => {
    const message = `It uses ${name === 'default' ? '' : `${name} from `}${module}, which Bridle does not have.`
    throw Object.assign(new BridleError('NO_DSH_MODULE', message), { module })
  }
  return new Proxy(function () {}, {
    get: (_, key) => (key === Symbol.hasInstance ? () => false : refuse()),
    apply: refuse,
    construct: refuse,
  })
}

/** The exports of `module`: those that Bridle has, and a stand-in for any other name. */
export function withStandIns(module: string, present: object = {}): object {
  const made = new Map<string, unknown>()
  const rest = new Proxy(
    {},
    {
      get(_, name) {
        if (typeof name !== 'string' || name === 'then' || name === '__esModule') return undefined
        if (!made.has(name)) made.set(name, standIn(module, name))
        return made.get(name)
      },
    },
  )
  // The bundler copies a module's own properties and keeps its prototype.
  return Object.setPrototypeOf({ ...present, __esModule: true }, rest) as object
}
