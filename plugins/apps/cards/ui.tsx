import { AppWindow, LayoutDashboard } from 'lucide-react'
import type { FunctionComponent, ReactNode } from 'react'
import { type Context } from '#sdk'
import { type CallView, CodeBlock, createUiState, Output, outputOf, Stack } from '#sdk/ui'
import { Board, BOARD_VIEW } from './board.ts'
import { ActionRow, CardRow, UpdateNotice } from './chat-rows.tsx'
import { CARD_VIEW, CardPlaces, CardPlacesContext } from './card-places.ts'
import { CardDialogs } from './dialogs.tsx'
import { t } from './messages.ts'
import { MOVES } from './moves.ts'
import { BoardTab, CardTab } from './tab-views.tsx'

export const name = 'cards'
export const inject = ['slots', 'frames', 'kernel', 'workbench', 'actions']

function objectOf({ args: { id, title, html, old_string, files } }: CallView): string {
  if (typeof id !== 'string' || !id) return typeof title === 'string' ? title : ''
  return t((html ?? old_string ?? files) === undefined ? 'toolData' : 'toolPage', { id })
}

function CardCall({ call: { args, result } }: { call: CallView }): ReactNode {
  const html = args.html ?? args.new_string
  return (
    <Stack gap={2}>
      {typeof html === 'string' && <CodeBlock wrap code={html} language="html" maxHeight={240} />}
      {Array.isArray(args.files) && <CodeBlock wrap code={args.files.join('\n')} maxHeight={240} />}
      {args.data !== undefined && (
        <CodeBlock wrap code={JSON.stringify(args.data, null, 2)} language="json" maxHeight={240} />
      )}
      {result && <Output text={outputOf({ result })} />}
    </Stack>
  )
}

export function apply(ctx: Context): void {
  const { slots, actions, kernel, workbench } = ctx
  const board = new Board(createUiState(kernel, (error) => ctx.logger.warn(error)))
  const cardPlaces = new CardPlaces({ kernel, workbench, actions }, ctx.frames, board)
  ctx.effect(() => cardPlaces.follow())

  function withCardPlaces<Props extends object>(View: FunctionComponent<Props>): FunctionComponent<Props> {
    return (props) => (
      <CardPlacesContext value={cardPlaces}>
        <View {...props} />
      </CardPlacesContext>
    )
  }

  function command(id: Parameters<typeof t>[0], run: () => unknown): void {
    actions.register({
      id: `cards.${id}`,
      label: () => t('command', { command: t(id) }),
      run: () => workbench.state.getState().cwd && run(),
    })
  }

  const tab = { document: true, keepAlive: true }
  slots.add('chatRow', { id: 'card', type: 'card/create', view: withCardPlaces(CardRow) })
  slots.add('chatRow', { id: 'card-action', type: 'card/action', view: ActionRow })
  slots.add('chatDock', { id: 'card-update', view: withCardPlaces(UpdateNotice) })
  slots.add('toolView', { id: 'card', icon: AppWindow, verb: () => t('tool'), object: objectOf, view: CardCall })
  slots.add('mainView', {
    ...tab,
    id: CARD_VIEW,
    icon: AppWindow,
    label: () => t('card'),
    view: withCardPlaces(CardTab),
  })
  slots.add('mainView', {
    ...tab,
    id: BOARD_VIEW,
    icon: LayoutDashboard,
    label: () => t('board'),
    view: withCardPlaces(BoardTab),
  })
  slots.add('overlay', { id: 'cards', view: withCardPlaces<object>(CardDialogs) })

  for (const move of MOVES)
    command(move.name, async () => {
      const card = await cardPlaces.current()
      if (card) cardPlaces.move(card, move.destination)
      else workbench.notify(t('noCard'))
    })
  command('openBoard', () => cardPlaces.openBoard())
  command('openLibrary', () => cardPlaces.state.setState({ dialog: { kind: 'library' } }))
}
