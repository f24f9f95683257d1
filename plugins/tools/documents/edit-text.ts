// `edit_document` for docx and pptx.
import type { EditArgs } from './edit-arguments.ts'
import { refused } from './formats.ts'
import type { Edited } from './jobs.ts'
import type { OfficePackage } from './office-package.ts'
import { child, findAll, prefixed } from './xml.ts'
import { Draft } from './edit-draft.ts'
import { insertParagraphs, removeParagraph } from './edit-paragraphs.ts'
import { replace } from './edit-replace.ts'
import { insertRow, removeRow } from './edit-rows.ts'
import { Tracker } from './edit-tracker.ts'

type Changes = Omit<EditArgs, 'file_path' | 'cells'>

function wordDraft(file: OfficePackage, { track }: Changes): Draft {
  const paths = [file.main, ...file.related(file.main, 'header', 'footer', 'footnotes', 'endnotes', 'comments')]
  const setting = child(file.relatedXml(file.main, 'settings'), 'trackRevisions')
  const isAskedByFile = setting !== undefined && !/^(0|false|off)$/.test(prefixed(setting, 'val') ?? '')
  if (!(track ?? isAskedByFile)) return new Draft(file, [...paths, ...file.related(file.main, 'chart')])
  const ids = paths.flatMap((path) => file.source(path).match(/(?<=:id=["'])\d{1,9}(?=["'])/g) ?? [])
  const draft = new Draft(file, paths, new Tracker(ids.reduce((most, id) => Math.max(most, Number(id)), 0)))
  draft.remarks.add('The changes are tracked, for the user to accept or reject.')
  return draft
}

function slidesDraft(file: OfficePackage, { slide }: Changes): Draft {
  const byId = new Map(file.relations(file.main).map(({ id, path }) => [id, path]))
  const all = findAll(child(file.xml(file.main), 'sldIdLst'), 'sldId').flatMap(
    (each) => byId.get(prefixed(each, 'id') ?? '') ?? [],
  )
  if (slide && slide > all.length) throw refused(`it has ${all.length} slides, and no slide ${slide}.`)
  const slides = slide ? [all[slide - 1]!] : all
  return new Draft(file, [...new Set(slides.flatMap((path) => [path, ...file.related(path, 'notesSlide', 'chart')]))])
}

/** The one of two that is given. */
function eitherOf<Item extends object>(
  item: Item,
  first: keyof Item & string,
  second: keyof Item & string,
): keyof Item {
  if ((item[first] === undefined) === (item[second] === undefined))
    throw refused(`give either "${first}" or "${second}".`)
  return item[first] === undefined ? second : first
}

export function editText(file: OfficePackage, format: 'docx' | 'pptx', changes: Changes): Edited {
  const draft = (format === 'docx' ? wordDraft : slidesDraft)(file, changes)
  for (const each of changes.replace ?? []) replace(draft, each)
  for (const each of changes.insert ?? []) {
    const words = each[eitherOf(each, 'after', 'before')] as string
    ;(eitherOf(each, 'text', 'cells') === 'text' ? insertParagraphs : insertRow)(draft, words, each)
  }
  for (const each of changes.remove ?? []) {
    if (eitherOf(each, 'paragraph', 'row') === 'row') removeRow(draft, each.row!)
    else removeParagraph(draft, each.paragraph!)
  }
  const { before, after } = draft.change
  if (format === 'pptx' && after.length > before.length)
    draft.remarks.add('There is more text now. Look at the slide, to see that it fits.')
  return { bytes: file.toBytes(), remarks: [...draft.remarks], before, after }
}
