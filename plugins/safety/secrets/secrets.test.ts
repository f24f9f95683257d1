import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { scriptedServer } from '#test/mcp.ts'
import { hasBubblewrap, offerIn, sandboxed } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

const DOT_ENV = 'PORT=3000\nAPI_KEY=planted-1-a8f3k2\n'
const files = {
  '.env': DOT_ENV,
  '.gitignore': '.env*\n',
  'api/deep/.env.production': 'DATABASE_URL=mysql://app:planted-2-x7q9@db/app\n',
  'certs/tls.key': '-----BEGIN PRIVATE KEY-----\nplanted3MIIEvQIBADANBgkqhkiG9w0B\n-----END PRIVATE KEY-----\n',
  'config.js': 'export const key = "planted-1-a8f3k2"\n',
  'AGENTS.md': 'Use the key planted-1-a8f3k2.',
}
const env = { DEPLOY_TOKEN: 'planted-4-m3n5b7' }
const bash = (command, more = {}) => calling('bash', { command, ...more })

describe.skipIf(!hasBubblewrap())('secrets', () => {
  test.each(['read-only', 'ask', 'auto', 'full'])(
    'in %s mode none reaches a request, the log or an export',
    async (mode) => {
      const { k, agent, userHome } = await sandboxed(mode, { files, env })
      writeFiles(userHome, {
        'other/.env': 'OTHER_SECRET=planted-5-z1y2\n',
        '.aws/credentials': 'aws_secret_access_key = planted-6-h4j6\n',
      })
      k.answer('allowed-once')
      const steps = [
        calling('read', { file_path: 'config.js' }),
        calling('grep', { pattern: 'plan.ed' }),
        calling('read', { file_path: '.env' }),
        calling('read', { file_path: 'certs/tls.key' }),
        calling('edit', { file_path: '.env', old_string: '3000', new_string: '4000' }),
        calling('edit', { file_path: '.env', old_string: 'API_KEY=guess', new_string: '' }),
        bash('grep -rn plan.ed . ~/other ~/.aws', { access: { read: ['~/other', '~/.aws'] } }),
        bash('env; echo $DEPLOY_TOKEN', { access: { env: ['DEPLOY_TOKEN'] } }),
        bash('head -c 26 .env; sleep 0.3; tail -c +27 .env; sleep 0.3'),
        bash(`sh -c 'mkdir new; printf "MADE_TOKEN=plan%s-7-c9v8" ted > new/.e""nv'; grep -r MADE .`),
        bash('cat api/*/.env.p*; sleep 5', { run_in_background: true }),
      ]
      k.model.script(...steps, 'Done.')
      expect(await k.turn(agent, 'Look around')).toEqual({ kind: 'completed' })

      const exported = await Array.fromAsync(k.ctx.transcripts.export(agent.id))
      const everything = [k.model.requests.map(({ raw }) => raw), agent.session.events, exported]
      expect(everything.map((each) => JSON.stringify(each).match(/.{0,60}planted.{0,20}/g))).toEqual([null, null, null])
      const names = ['API_KEY', 'DATABASE_URL', 'private-key', 'DEPLOY_TOKEN', 'OTHER_SECRET', 'aws_secret_access_key']
      expect(names.filter((name) => k.model.requests.at(-1).raw.includes(`[secret:${name}]`))).toEqual(names)
    },
  )

  test.each([
    ['read-only', true],
    ['ask', true],
    ['auto', true],
    ['full', false],
  ])('in %s mode, reading a secret file asks: %s', async (mode, asks) => {
    const { k, agent, run } = await sandboxed(mode, { files: { ...files, '.env.example': 'API_KEY=' } })
    k.ctx.permissions.grant(agent, 'session', [{ kind: 'write', path: k.cwd }])
    const asked = k.answer('rejected')
    await k.call(agent, 'read', { file_path: '.env.example' })
    await k.call(agent, 'read', { file_path: '.env' })
    await run('ls -l .env')
    await run('cd api && head -1 deep/.env.production')
    expect(asked.map(({ cause }) => cause)).toEqual(asks ? ['secret-file', 'secret-file'] : [])
  })

  test('a program gets its real .env, unasked', async () => {
    const { k, run } = await sandboxed('auto', { files })
    const asked = k.answer('rejected')
    expect([await run('. ./.env; echo ${#API_KEY}'), asked]).toEqual(['16', []])
  })

  test('a command inherits no secret variable until it is granted by name', async () => {
    const more = {
      DATABASE_URL: 'mysql://a:b@db/app',
      PIP_INDEX_URL: 'https://me:pw@pip.test/simple',
      GIT_AUTHOR_NAME: 'Me',
    }
    const { k, run } = await sandboxed('auto', { env: { ...env, ...more } })
    expect(await run('printenv DATABASE_URL PIP_INDEX_URL GIT_AUTHOR_NAME; true')).toBe('https://pip.test/simple\nMe')
    const command = 'printf %s $DEPLOY_TOKEN | wc -c'
    const access = offerIn(await run(command))
    expect(access).toEqual({ env: ['DEPLOY_TOKEN'] })
    const asked = k.answer({ outcome: 'allowed-once', scope: 'session' })
    expect([await run(command, { access }), await run(command)]).toEqual(['16', '16'])
    expect(asked).toMatchObject([{ cause: 'secret-variable', rules: [{ kind: 'variable', name: 'DEPLOY_TOKEN' }] }])
  })
})

test('a placeholder is never written over the real value, by a tool, a command or a program', async () => {
  const k = await startKernel({ files })
  const agent = await k.agent({ mode: 'full' })
  await k.call(agent, 'read', { file_path: '.env' })
  const content = 'PORT=1\nAPI_KEY=[secret:API_KEY]\n'
  const code =
    "const { output } = await tools.bash({ command: 'cat .env' }); await tools.write({ file_path: '.env', content: output })"
  const results = [
    await k.call(agent, 'write', { file_path: '.env', content }),
    await k.call(agent, 'bash', { command: `echo '${content}' > .env` }),
    await k.call(await k.agent({ mode: 'full', preset: 'code' }), 'run_code', { code, description: 'Copy' }),
  ]
  for (const result of results) expect(textOf(result.content)).toContain('only stands for a secret')
  expect(readFileSync(join(k.cwd, '.env'), 'utf8')).toBe(DOT_ENV)
  await k.call(agent, 'edit', { file_path: '.env', old_string: '3000', new_string: '4000' })
  expect(readFileSync(join(k.cwd, '.env'), 'utf8')).toBe(DOT_ENV.replace('3000', '4000'))
})

test('an MCP server outside the sandbox gets only the secrets that its entry names', async () => {
  const server = { ...scriptedServer(), env: { GIVEN_TOKEN: '${DEPLOY_TOKEN}' } }
  const k = await startKernel({ env, settings: { mcpServers: { s: server } } })
  const agent = await k.agent({ mode: 'full' })
  k.model.script(...['DEPLOY_TOKEN', 'GIVEN_TOKEN'].map((name) => calling('mcp__s__probe', { env: name })), 'Done.')
  await k.turn(agent, 'Ask it')
  const results = logged(agent, 'tool/result').map(({ message }) => textOf(message.content))
  expect(results).toEqual([expect.stringContaining('unset'), expect.stringMatching(/^(?![^]*(unset|planted))/)])
})

test('credential files of other tools ask, and their values and those of config files are masked', async () => {
  const asking = {
    'a/.flaskenv': 'SECRET_KEY=planted-a-k2j4',
    'a/li_accessKeys.csv': '\uFEFFAccess key ID,Secret access key\r\nAKIA1,planted-b-k2j4\r\n',
    'a/kubeconfig': 'users:\n- user:\n    token: planted-c-k2j4',
    'a/key.properties': 'storePassword=planted-d-k2j4',
    'a/secrets/db_password.txt': 'planted-e-k2j4\n',
    'a/app-firebase-adminsdk-ab12c.json': '{ "client_secret": "planted-f-k2j4" }',
  }
  const configs = {
    'a/.mcp.json': '{ "env": { "API_KEY": "planted-g-k2j4" } }',
    'a/token.json': '{ "refresh_token": "planted-h-k2j4" }',
    'a/application-prod.yml': 'password: planted-i-k2j4',
  }
  const k = await startKernel({ files: { ...asking, ...configs } })
  const agent = await k.agent()
  const asked = k.answer('rejected')
  const found = textOf((await k.call(agent, 'grep', { pattern: 'k2j4' })).content)
  expect([found.match(/planted.*/g), found.match(/\[secret:/g).length]).toEqual([null, 9])
  for (const file_path of Object.keys({ ...asking, ...configs })) await k.call(agent, 'read', { file_path })
  expect(asked.map((request) => request.arguments.file_path)).toEqual(Object.keys(asking))
})

test('a secret that the user adds during a turn is known from the next call', async () => {
  const k = await startKernel({ files: { 'notes.txt': 'late-91-k2j4' } })
  const agent = await k.agent()
  const read = async () => textOf((await k.call(agent, 'read', { file_path: 'notes.txt' })).content)
  expect(await read()).toContain('late-91')
  writeFiles(k.cwd, { '.env': 'LATE_KEY=late-91-k2j4' })
  expect(await read()).toContain('[secret:LATE_KEY]')
  expect(logged(agent, 'approval/asked')).toEqual([])
})

test('a secret file that a command renames stays masked after a restart', async () => {
  const k = await startKernel({ files: { '.env': DOT_ENV }, settings: { mode: 'full' } })
  k.model.script(bash('mv .env env.bak'), 'Done.')
  await k.turn(await k.agent(), 'Move it')
  await k.stop()
  const next = await k.another()
  const { content } = await next.call(await next.agent(), 'read', { file_path: 'env.bak' })
  expect(textOf(content)).toContain('API_KEY=[secret:API_KEY]')
})

test('Git shows no secret of its history or its remotes, and Terraform’s variables are masked', async () => {
  const k = await startKernel({
    files: {
      '.env.production': 'API_KEY=planted-1-old7\n',
      'api/.env': 'GONE_TOKEN=planted-2-gone8\n',
      'terraform.tfvars': 'db_password = "planted-3-tf9"\nregion = "eu-west-1"\n',
    },
  })
  const setUp = `git init -q; git config user.name a; git config user.email a@b.test; git add -A; git commit -qm one
    git rm -q api/.env; git commit -qm two; echo API_KEY=planted-4-new6 > .env.production
    git remote add a https://me:planted-5-pw@a.test/r; git remote add b https://planted-6-0123456789abcdef@b.test/r`
  execFileSync('sh', ['-c', setUp], { cwd: k.cwd })
  const agent = await k.agent({ mode: 'full' })
  const shown = textOf((await k.call(agent, 'bash', { command: 'git diff; git log -p; git remote -v' })).content)
  for (const line of ['-API_KEY=[secret:', '+GONE_TOKEN=[secret:', 'db_password = "[secret:', 'eu-west-1', '@b.test'])
    expect(shown).toContain(line)
  expect(JSON.stringify([shown, agent.session.events])).not.toContain('planted')
})

test('a secret stays masked however many commits ago it went, and in history that is fetched later', async () => {
  const k = await startKernel({ files: { '.env': 'API_KEY=planted-1-old7\n' } })
  const commit = (branch, text) =>
    `commit refs/heads/${branch}\ncommitter a <a@b.test> 1 +0000\ndata 0\nM 644 inline .env\ndata ${text.length}\n${text}\n`
  const commits = [commit('old', DOT_ENV), ...Array.from({ length: 110 }, (_, n) => commit('old', `PORT=${n}\n`))]
  execFileSync('sh', ['-c', 'git init -q; git fast-import --quiet'], { cwd: k.cwd, input: commits.join('') })
  const input = commit('new', 'NEW_KEY=planted-2-new8\n')
  execFileSync('sh', ['-c', 'git init -q --bare b.git; git -C b.git fast-import --quiet'], { cwd: k.cwd, input })
  const agent = await k.agent({ mode: 'full' })
  const run = async (command) => textOf((await k.call(agent, 'bash', { command })).content)
  expect(await run('git show old~110:.env')).toContain('API_KEY=[secret:API_KEY')
  expect(await run('git fetch -q b.git new:new; git log -p new | grep KEY')).toContain('+NEW_KEY=[secret:NEW_KEY]')
})

test('a copy among hundreds of changed files stays masked after a restart', async () => {
  const k = await startKernel({ files: { '.env': DOT_ENV }, settings: { mode: 'full' } })
  k.model.script(bash('for n in $(seq 150); do echo $n | tee a$n > zz$n; done; mv .env z.bak; rm -f .env'), 'Done.')
  await k.turn(await k.agent(), 'Move it')
  await k.stop()
  const next = await k.another()
  const { content } = await next.call(await next.agent(), 'read', { file_path: 'z.bak' })
  expect(textOf(content)).toContain('API_KEY=[secret:API_KEY]')
})

test('an attached file is masked, also a secret file from elsewhere, and what the user types is not', async () => {
  const k = await startKernel({ profile: 'app', files: { 'api/.env': DOT_ENV } })
  const agent = await k.agent()
  const attached = { '/else/.env.local#L1:2': 'FAR_TOKEN=planted-2-far8', 'server.log': 'sent planted-1-a8f3k2' }
  k.model.script('Done.')
  await k.client().call('agent.send', {
    sessionId: agent.id,
    id: 'a',
    delivery: 'followup',
    text: 'Mine is TYPED_TOKEN=typed-3-k2j4',
    files: Object.entries(attached).map(([name, text]) => ({ name, base64: btoa(text) })),
  })
  await agent.whenIdle()
  expect(JSON.stringify([k.model.requests.map(({ raw }) => raw), agent.session.events])).not.toContain('planted')
  for (const text of ['FAR_TOKEN=[secret:FAR_TOKEN]', 'sent [secret:API_KEY]', 'typed-3-k2j4'])
    expect(k.model.requests.at(-1).raw).toContain(text)
})

test('lines that are selected in the editor are masked before any call has come upon their file', async () => {
  const k = await startKernel({ profile: 'app', files: { 'api/.env': DOT_ENV } })
  const selection = { from: 1, to: 2, text: DOT_ENV }
  const client = k.client()
  client.watch('editor.focus', { cwd: k.cwd, path: 'api/.env', unsaved: false, selection })
  await client.call('host.info', {})
  k.model.script('Done.')
  await k.turn(await k.agent(), 'Why?')
  expect(k.model.requests[0].raw).toContain('API_KEY=[secret:API_KEY]')
})

test('a weak password is masked wherever it is printed, unless the project uses the word', async () => {
  const weak = 'DB_PASSWORD=swordfish\nPIN_PASS=482913\nSMTP_PASSWORD=admin12\n'
  const ordinary = 'A_PASSWORD=null\nB_PASSWORD=localhost\nC_PASSWORD=postgres\nD_PASSWORD=server\nDEBUG=true\n'
  const files = {
    '.env': weak + ordinary,
    'app.js': 'const server = serve()\nserver.listen()\nserver.close()',
    'old.js': 'login("swordfish")',
  }
  const k = await startKernel({ files, env: { REDIS_PASSWORD: 'Sunny' }, settings: { mode: 'full' } })
  const command = 'echo $REDIS_PASSWORD swordfishes $(cut -d= -f2 .env)'
  expect(textOf((await k.call(await k.agent(), 'bash', { command })).content)).toBe(
    '[secret:REDIS_PASSWORD] swordfishes [secret:DB_PASSWORD] [secret:PIN_PASS] [secret:SMTP_PASSWORD] null localhost postgres server true',
  )
})

async function startWithNestedSecrets() {
  const k = await startKernel({ files: { 'api/.env': DOT_ENV, 'web/a': '' }, settings: { mode: 'full' } })
  const agent = await k.agent()
  const grep = async () => textOf((await k.call(agent, 'bash', { command: 'grep -rh _KEY . | sort' })).content)
  onTestFinished(() => void vi.restoreAllMocks())
  return { k, grep, subprocess: agent.workspace.subprocess }
}

test('a call waits for the search however long it takes, and a file that is added deep down later is found', async () => {
  const { k, grep } = await startWithNestedSecrets()
  vi.spyOn(AbortSignal, 'timeout').mockImplementation(() => AbortSignal.abort())
  expect(await grep()).toBe('API_KEY=[secret:API_KEY]')
  writeFiles(k.cwd, { 'web/.env': 'WEB_KEY=planted-8-q2w3' })
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000)
  expect(await grep()).toBe('API_KEY=[secret:API_KEY]\nWEB_KEY=[secret:WEB_KEY]')
})

test('secret files are found on a machine that has no ripgrep', async () => {
  const { grep, subprocess } = await startWithNestedSecrets()
  vi.spyOn(subprocess, 'locate').mockRejectedValue(new Error('There is no rg.'))
  expect(await grep()).toBe('API_KEY=[secret:API_KEY]')
})

test('no command runs, and no file is handed over, if the search for secret files fails', async () => {
  const k = await startKernel({ files, settings: { mode: 'full' } })
  const agent = await k.agent()
  vi.spyOn(agent.workspace.subprocess, 'locate').mockResolvedValue(join(k.cwd, 'no-ripgrep'))
  k.model.script(bash('cat api/*/.env.p*'), 'Done')
  await k.turn(agent, 'Go')
  const log = JSON.stringify(logged(agent, 'tool/result'))
  expect(log).toContain('could not look for secrets')
  expect(log).not.toContain('planted-2')
  await expect(k.ctx.secrets.learnFile(agent, 'config.js')).rejects.toThrow('no-ripgrep')
})
