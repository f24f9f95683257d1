import { type ReactNode, useState } from 'react'
import { Button, Code, CodeBlock, Notice, Stack, useCall, useFeed, useLast } from '#sdk/ui'
import type { StepAddress } from './contract.ts'
import { t } from './messages.ts'
import { Fields, Folded, Loaded, Messages, Part, Verbatim } from './parts.tsx'

const MESSAGES_AT_FIRST = 50

function origin(plugin: string | undefined): string | undefined {
  return plugin && t('from', { plugin })
}

export function RequestView(address: StepAddress): ReactNode {
  const [wanted, setWanted] = useState(MESSAGES_AT_FIRST)
  const { value, error } = useFeed('trajectory.request', { ...address, messages: wanted })
  return (
    <Loaded state={{ value: useLast(value), error }}>
      {({ route, sections, tools, messages, messageCount }) => (
        <>
          <Fields value={route} />
          <Part title={t('part.system')}>
            {sections.map(({ name = t('part.system'), plugin, text }, index) => (
              <Folded key={index} name={name} note={origin(plugin)}>
                <Verbatim text={text} />
              </Folded>
            ))}
          </Part>
          <Part title={t('messages')}>
            {messages.length < messageCount && (
              <Button size="sm" onClick={() => setWanted(2 * wanted)}>
                {t('earlier', { left: messageCount - messages.length })}
              </Button>
            )}
            <Messages messages={messages} />
          </Part>
          <Part title={t('part.tools')}>
            {tools.map(({ name, plugin, description, parameters }) => (
              <Folded key={name} name={name} note={origin(plugin)}>
                <Stack gap={2}>
                  {description}
                  <Verbatim text={JSON.stringify(parameters, undefined, 2)} language="json" />
                </Stack>
              </Folded>
            ))}
          </Part>
        </>
      )}
    </Loaded>
  )
}

export function RequestJson(address: StepAddress): ReactNode {
  return (
    <Loaded state={useCall('trajectory.json', address)}>
      {({ json, cut }) => (
        <>
          {cut && (
            <Notice>
              {t('cut')} <Code>{`bridle sessions request ${address.sessionId} ${address.step}`}</Code>
            </Notice>
          )}
          <CodeBlock wrap code={json} language="json" />
        </>
      )}
    </Loaded>
  )
}
