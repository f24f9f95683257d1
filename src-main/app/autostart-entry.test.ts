import { expect, test } from 'vitest'
import { autostartEntry, isSwitchedOff } from './autostart-entry.ts'

test('no character of a path can end its argument or its line', () => {
  const entry = autostartEntry(['/opt/我的 app/electron', '--home=/a "b" $c `d` 100%f \\e\nHidden=true'])
  expect(entry.split('\n')).toContain(
    'Exec="/opt/我的 app/electron" "--home=/a \\\\"b\\\\" \\\\$c \\\\`d\\\\` 100%%f \\\\\\\\e\\nHidden=true"',
  )
  expect(isSwitchedOff(entry)).toBe(false)
  expect(isSwitchedOff(`${entry}Hidden=true\n`)).toBe(true)
})
