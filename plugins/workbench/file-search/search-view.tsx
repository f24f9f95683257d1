import { CaseSensitive, Plus, Regex, Replace, Undo2, WholeWord, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { type StoreApi, useStore } from 'zustand'
import {
  Button,
  FileRow,
  IconButton,
  moveByArrows,
  Notice,
  SidebarBody,
  Spinner,
  splitPath,
  Stack,
  TextBox,
  useAsyncAction,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import type { Hit } from './hits.ts'
import { t } from './messages.ts'
import type { Query } from './query.ts'
import css from './search.module.css'

export const INPUT_ID = 'file-search-text'
export const PREVIEW_VIEW = 'replace-preview'
const SWITCHES = { matchCase: CaseSensitive, wholeWord: WholeWord, regex: Regex }
const TYPING_PAUSE_MS = 200

export type Form = Omit<Query, 'cwd'>

export function SearchView({ form }: { form: StoreApi<Form> }): ReactNode {
  const { actions, kernel, workbench } = useWindow()
  const cwd = useWorkbench((state) => state.cwd)
  const typed = useStore(form)
  const [settled, setSettled] = useState(typed)
  const [leftOut, setLeftOut] = useState<string[]>([])
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [typed])
  const query = cwd && settled.text ? { ...settled, cwd } : undefined
  const { value, error } = useFeed('search.files', query)
  const hits = value?.hits ?? []
  const isReplacing = settled.replacement !== undefined
  const isLeftOut = (path: string): boolean => isReplacing && leftOut.includes(path)
  const count = new Set(hits.map(({ path }) => path).filter((path) => !isLeftOut(path))).size
  const replace = useAsyncAction(() => kernel.call('search.replace', { ...query!, digest: value!.digest, leftOut }))

  function open({ path, line, column }: Hit): void {
    if (!isReplacing || isLeftOut(path)) return actions.run('file.open', { path, line, column, preview: true })
    const title = t('previewTitle', splitPath(path))
    workbench.open({ id: PREVIEW_VIEW, view: PREVIEW_VIEW, params: { path }, title, hint: path, preview: true })
  }

  function row(index: number, hit: Hit): ReactNode {
    const { path, before, match, replacement, after, note } = hit
    const isOut = isLeftOut(path)
    // Its parts are boxes of their own, and a screen reader would break a word between them.
    const line = `${note ?? ''} ${before}${match}${after}`
    const toggle = (): void => setLeftOut(isOut ? leftOut.filter((each) => each !== path) : [...leftOut, path])
    return (
      <div className={isOut ? css.leftOut : undefined}>
        {hits[index - 1]?.path !== path && (
          <FileRow path={path} onOpen={() => open(hit)}>
            {isReplacing && (
              <IconButton
                size="sm"
                icon={isOut ? Plus : X}
                label={t(isOut ? 'takeIn' : 'leaveOut', { path })}
                onClick={toggle}
              />
            )}
          </FileRow>
        )}
        <button type="button" className={css.hit} aria-label={isReplacing ? undefined : line} onClick={() => open(hit)}>
          {note && <span className={css.note}>{note}</span>}
          <span className={css.before}>
            <bdi dir="ltr">{before}</bdi>
          </span>
          {isReplacing && !isOut ? (
            <>
              <del>{match}</del>
              <ins>{replacement}</ins>
            </>
          ) : (
            <mark>{match}</mark>
          )}
          <span className={css.after}>{isOut ? '…' : after}</span>
        </button>
      </div>
    )
  }

  const controls = (
    <>
      <Fields form={form} />
      {isReplacing && (
        <Button
          size="sm"
          pending={replace.pending}
          disabled={typed !== settled || count === 0 || value?.truncated}
          onClick={() => void replace.run()}
        >
          {t('replaceAll', { count })}
        </Button>
      )}
      {(error ?? replace.error) && <Notice tone="error">{error?.message ?? replace.error}</Notice>}
      {isReplacing && cwd && <LastReplacement cwd={cwd} />}
      {value && !value.unfinished ? (
        <output className={css.summary}>
          {hits.length === 0 ? t('nothing') : t(value.truncated ? 'truncated' : 'found', { count: hits.length })}
          {value.skipped > 0 && <div>{t('skipped', { count: value.skipped })}</div>}
        </output>
      ) : (
        query && !error && <Spinner />
      )}
    </>
  )
  return (
    <div
      role="presentation"
      className={css.view}
      onKeyDown={(event) => moveByArrows(event, `#${INPUT_ID}, .${css.hit}`)}
    >
      <SidebarBody controls={controls}>
        <Virtuoso tabIndex={-1} data={hits} itemContent={row} />
      </SidebarBody>
    </div>
  )
}

function Fields({ form }: { form: StoreApi<Form> }): ReactNode {
  const typed = useStore(form)
  const { replacement } = typed
  const isReplacing = replacement !== undefined
  return (
    <>
      <Stack direction="row" gap={1}>
        <TextBox id={INPUT_ID} label={t('inFiles')} value={typed.text} onChange={(text) => form.setState({ text })} />
        {(Object.keys(SWITCHES) as (keyof typeof SWITCHES)[]).map((key) => (
          <IconButton
            key={key}
            size="sm"
            variant={typed[key] ? 'primary' : 'ghost'}
            icon={SWITCHES[key]}
            label={t(key)}
            aria-pressed={typed[key]}
            onClick={() => form.setState({ [key]: !typed[key] })}
          />
        ))}
      </Stack>
      <Stack direction="row" gap={1}>
        <TextBox label={t('include')} value={typed.include} onChange={(include) => form.setState({ include })} />
        <IconButton
          size="sm"
          variant={isReplacing ? 'primary' : 'ghost'}
          icon={Replace}
          label={t('replace')}
          aria-pressed={isReplacing}
          onClick={() => form.setState({ replacement: isReplacing ? undefined : '' })}
        />
      </Stack>
      {isReplacing && (
        <TextBox
          label={t('replaceWith')}
          value={replacement}
          onChange={(text) => form.setState({ replacement: text })}
        />
      )}
    </>
  )
}

function LastReplacement({ cwd }: { cwd: string }): ReactNode {
  const { kernel } = useWindow()
  const { value: last } = useFeed('search.replaced', { cwd })
  const undo = useAsyncAction(() => kernel.call('search.undo', { cwd }))
  if (!last) return null
  return (
    <>
      <div className={css.last}>
        <span className={css.summary}>{t('replaced', last)}</span>
        <Button size="sm" icon={Undo2} pending={undo.pending} onClick={() => void undo.run()}>
          {t('undo')}
        </Button>
      </div>
      {undo.error && <Notice tone="error">{undo.error}</Notice>}
    </>
  )
}
