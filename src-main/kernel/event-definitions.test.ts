import { expect, test } from 'vitest'
import { conversationEvents } from '#sdk/events/conversation'
import { sharedEvents } from '#sdk/events/shared'
import { folderOutsideTmp } from '#test/sandbox.ts'
import { borrowedNames } from '../../e2e/launch/check-names.ts'
import { EVENT_DEFINITIONS } from './event-definitions.ts'

test('no event is defined twice, and each schema refuses what is not an object', () => {
  const ofPlugins = import.meta.glob('../../plugins/*/*/events.ts', { eager: true, import: 'default' })
  const types = [conversationEvents, sharedEvents, ...Object.values(ofPlugins)].flatMap((each) => Object.keys(each))
  expect(types).toEqual([...EVENT_DEFINITIONS.keys()])
  expect(types.filter((type) => EVENT_DEFINITIONS.get(type).schema().safeParse(7).success)).toEqual([])
})

test("the lint names each use of another plugin's event or RPC name, and lets contracts and tests be", () => {
  const uses = "ctx.on('a/changed'); call('a.read'); append('a/logged'); call('shared.read')"
  const root = folderOutsideTmp({
    'plugins/sdk/ui/shared.ts': "  interface RpcMethods {\n    'shared.read'(): void\n  }",
    'plugins/tools/a/index.ts': `  interface Events {\n    'a/changed'(): void\n  }\n  interface RpcFeeds {\n    'a.read'(): void\n  }\n${uses}`,
    'plugins/tools/a/events.ts': "const events = {\n  'a/logged': event(),\n}",
    'plugins/apps/b/ui.tsx': uses,
    'plugins/apps/b/b.test.ts': uses,
  })
  expect(borrowedNames(root).map((fault) => fault.split(',')[0])).toEqual(
    ['a/changed', 'a.read', 'a/logged'].map((name) => `plugins/apps/b/ui.tsx uses ${name}`),
  )
})
