// The events that one plugin writes and others read.
import { z } from 'zod'
import type { BotTask } from '../features/bots.ts'
import type { CheckpointGap, Displaced, FileChange, FileState, UncoveredReason } from '../checkpoints.ts'
import { MEASURES } from '../features/usage.ts'
import { BOOKKEEPING, event, notice } from './define.ts'
import { amount, failure, flag, json, text, word } from './fields.ts'
import { t } from './words.ts'

const maybe = text.optional()
const paths = z.array(text)

const content = z.lazy(() => z.object({ kind: z.enum(['file', 'link']), blob: text, mode: amount }))
const fileState: z.ZodType<FileState | undefined, unknown> = z.lazy(() =>
  z.union([content, z.object({ kind: z.literal('folder') })]),
)
const change: z.ZodType<FileChange> = z.lazy(() =>
  z.object({ path: text, before: fileState.optional(), after: fileState.optional(), repository: maybe }),
)
const displaced: z.ZodType<Displaced> = z.lazy(() => z.object({ state: fileState, merged: fileState }).partial())
const gap: z.ZodType<CheckpointGap> = z.lazy(() =>
  z.union([
    z.object({ reason: word<UncoveredReason>(), path: text }),
    z.object({ reason: z.enum(['huge-workspace', 'background']) }),
    z.object({ reason: z.enum(['failed', 'pending']), message: text }),
  ]),
)

export const sharedEvents = {
  /** The message with this task's id follows. */
  'bot/task': event(
    (): z.ZodType<BotTask> =>
      z.object({ id: text, from: z.object({ kind: z.enum(['routine', 'bot', 'room']), name: text }), text }),
    { tell: ({ from, text: task }) => t('task', { name: from.name, task }) },
  ),

  /** It has either the page itself, or the `kind` whose plugin has it. */
  'card/create': event(
    () => ({
      id: text,
      title: text,
      html: maybe,
      kind: maybe,
      data: json.optional(),
      files: paths.optional(),
    }),
    { tell: ({ title }) => t('cardDrawn', { title }) },
  ),
  'card/update': event(
    () => ({ id: text, title: maybe, html: maybe, data: json.optional(), files: paths.optional() }),
    { tell: ({ id }) => t('cardUpdated', { id }) },
  ),
  'card/state': event(() => ({ id: text, state: json }), { tell: ({ id }) => t('cardState', { id }) }),
  'card/error': event(() => ({ id: text, message: text }), { tell: (data) => t('cardFailed', data) }),
  /** For the chat. The model gets a message of its own. */
  'card/action': event(() => ({ id: text, title: text, text }), { tell: (data) => t('cardAction', data) }),

  /** What a call changed. A long list is split over several events. */
  'checkpoint/changes': event(() => ({ turn: z.int(), callId: text, changes: z.array(change), gaps: z.array(gap) })),
  /** Follows the `turn/end` of a turn that changed files. `paths` holds the first few of `count`, and `gone` what cannot come back. */
  'checkpoint/turn': event(
    () => ({ turn: z.int(), count: amount, paths, complete: flag, gone: paths.optional() }),
    notice(({ count, paths: first, complete, gone = [] }) => {
      const more = count - first.length
      const changed = count > 0 && t(more > 0 ? 'changedMore' : 'changed', { paths: first.join(', '), more })
      return [changed, gone.length > 0 && t('gone', { paths: gone.join(', ') }), !complete && t('partly')]
        .filter(Boolean)
        .join('\n')
    }),
  ),
  /** Versions of files that were replaced, and that no undo brings back. `leftOut` more were too many to keep. */
  'checkpoint/versions': event(
    () => ({
      turn: z.int(),
      versions: z.array(z.object({ path: text, state: content, time: amount })),
      leftOut: amount,
    }),
    notice(({ versions }) => t('versions', { path: versions[0]?.path ?? '' })),
  ),
  'checkpoint/revert': event(
    () => ({
      direction: z.enum(['undo', 'redo']),
      turn: z.int().optional(),
      since: amount.optional(),
      /** The user named these files, and did not take back a whole turn. */
      alone: z.literal(true).optional(),
      /** What the user chose to keep. No later undo takes it unasked. */
      kept: paths.optional(),
      /** With `from`, only the changes after someone else's were undone. */
      files: z.array(z.object({ path: text, from: amount.optional(), displaced: displaced.optional() })),
    }),
    { tell: ({ direction, files }) => t(direction, { paths: files.map(({ path }) => path).join(', ') }) },
  ),

  'command/start': event(() => ({ name: text, input: text, id: maybe, attached: z.array(text).optional() }), {
    tell: ({ name, input }) => `/${name} ${input}`,
  }),
  'command/end': event(
    () => ({ name: text, kind: z.enum(['success', 'error']), text }),
    notice((data) => data.text),
  ),

  /** For the rest of the turn, `to` answers in place of `from`. */
  'model/fallback': event(
    () => ({ from: text, to: text, failure }),
    notice(({ from, to, failure: { message, cause = message } }) => t('fallback', { reason: cause, from, to })),
  ),

  /** What a sandboxed plugin appended. Only that plugin is shown it, as an event of its own `type`. */
  'plugin/event': event(() => ({ plugin: text, type: text, data: json }), {
    tell: ({ plugin, type }) => t('pluginEvent', { plugin, type }),
  }),
  /** In every session whose turn was running. */
  'plugin/stopped': event(
    () => ({ plugin: text, reason: text }),
    notice((data) => t('pluginStopped', data)),
  ),

  /** What a child spent. Its time is left out where it passes alongside the parent's. */
  'usage/child': event(() => ({ sessionId: text, spend: z.partialRecord(z.enum(MEASURES), amount) }), BOOKKEEPING),
}
