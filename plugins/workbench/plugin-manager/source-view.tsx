import { type ReactNode, useState } from 'react'
import { CodeBlock, Disclosure, LoadState, Muted, Select, Stack, useCall } from '#sdk/ui'
import { t } from './messages.ts'

export function SourceDisclosure({ folder }: { folder: string }): ReactNode {
  return (
    <Disclosure summary={t('readSource')}>
      <Files key={folder} folder={folder} />
    </Disclosure>
  )
}

function Files({ folder }: { folder: string }): ReactNode {
  const { value: files, error } = useCall('plugins.files', { folder })
  const [chosen, setChosen] = useState<string>()
  if (!files) return <LoadState error={error} />
  const path =
    chosen ??
    files.find((file) => /(^|[/\\])index\.[cm]?[jt]s$/.test(file)) ??
    files.find((file) => file.endsWith('SKILL.md')) ??
    files[0]
  return (
    <Stack gap={2}>
      <Select
        label={t('file')}
        value={path}
        options={files.map((file) => ({ value: file, label: file }))}
        onChange={setChosen}
      />
      {path && <FileText folder={folder} path={path} />}
    </Stack>
  )
}

function FileText(file: { folder: string; path: string }): ReactNode {
  const { value, error } = useCall('plugins.file', file)
  if (!value) return <LoadState error={error} />
  if (value.text === null) return <Muted>{t('binary')}</Muted>
  return (
    <>
      <CodeBlock wrap code={value.text} language={file.path.split('.').at(-1)} maxHeight={320} />
      {value.cut && <Muted>{t('cut', file)}</Muted>}
    </>
  )
}
