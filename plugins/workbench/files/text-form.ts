import type { FileSystem, FsTarget, TextForm } from '#sdk'
import { BOM, encodeExactly, encodingOf } from '#sdk/node'

/** Makes a deleted file again as it was written, and gives its version. */
export async function createInForm(fs: FileSystem, target: FsTarget, text: string, form: TextForm): Promise<string> {
  const path = target.displayPath
  const whole = (form.hasBom ? BOM : '') + (form.hasCrlf ? text.replaceAll('\n', '\r\n') : text)
  const bytes = encodeExactly(whole, await encodingOf(Buffer.alloc(0), path, form.encoding), path)
  await fs.writeBytes(target, bytes, { intent: { kind: 'create' } })
  return (await fs.stat(target))!.version
}
