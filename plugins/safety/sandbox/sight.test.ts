import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { logged } from '#test/kernel.ts'
import { folderOutsideTmp, hasBubblewrap, offerIn, sandboxed as withMasking } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'

/** Or a secret that the sandbox did show would be masked, and so look hidden. */
const sandboxed = (mode, options = {}) => withMasking(mode, { ...options, patch: [{ id: 'secrets', disabled: true }] })

describe.skipIf(!hasBubblewrap())('what a command sees', () => {
  test.each(['read-only', 'auto'])("in %s mode the user's other files are out of sight until granted", async (mode) => {
    const { k, userHome, run } = await sandboxed(mode)
    writeFiles(userHome, { 'other/.env': 'KEY=hush' })
    const blocked = await run('cat ~/other/.env')
    expect(blocked).not.toContain('hush')
    expect(offerIn(blocked)).toEqual({ read: [join(userHome, 'other/.env')] })
    const asked = k.answer('allowed-once')
    expect(await run('cat ~/other/.env', { access: offerIn(blocked) })).toBe('KEY=hush')
    expect(asked).toMatchObject([{ cause: 'secret-file' }])
    expect(await run('cat ~/other/.env')).not.toContain('hush')
  })

  test('in ask mode one approval of a plain read opens that file, but not one behind a link', async () => {
    const { k, userHome, run } = await sandboxed('ask')
    symlinkSync(join(userHome, 'notes.txt'), join(k.cwd, 'link.md'))
    const asked = k.answer('allowed-once')
    expect(await run('cat ~/notes.txt')).toBe('plain')
    expect(asked).toHaveLength(1)
    expect(offerIn(await run('cat link.md'))).toEqual({ read: [join(userHome, 'notes.txt')] })
  })

  test("a granted home keeps its secrets, and no grant shows Bridle's own", async () => {
    const { k, userHome, run } = await sandboxed('auto')
    writeFiles(userHome, { '.ssh/id': 'hush', '.npmrc': '_authToken=hush\n' })
    k.answer('allowed-once')
    const read = (paths) =>
      run('cat ~/notes.txt ~/.ssh/id ~/.npmrc $BRIDLE_HOME/settings.yaml', { access: { read: paths } })
    expect(await read(['~', k.home])).toMatch(/^plain/)
    expect(await read(['~', k.home])).not.toMatch(/hush|scripted/)
    expect(await read(['~/.npmrc'])).toContain('_authToken=hush')
  })

  test('a block is reported whatever the program printed, and a missing file is no block', async () => {
    const { k, userHome, run } = await sandboxed('auto')
    const notes = { read: [join(userHome, 'notes.txt')] }
    writeFiles(userHome, { 'docs/a.md': '' })
    writeFiles(k.cwd, {
      'make.js':
        'fs = require("fs"); try { fs.mkdirSync(process.env.HOME + "/.tool/cache") } catch (e) { console.log(e.message) }',
      'german.sh': 'cat ~/notes.txt 2>/dev/null || { echo "Datei $HOME/notes.txt fehlt"; exit 1; }',
    })
    expect(offerIn(await run('cat ~/notes.txt 2>/dev/null || true'))).toEqual(notes)
    expect(offerIn(await run('sh german.sh'))).toEqual(notes)
    expect(offerIn(await run('ls ~/*.txt | wc -l'))).toEqual({ read: [userHome] })
    expect(offerIn(await run('node make.js'))).toEqual({ write: [join(userHome, '.tool/cache')] })
    expect(offerIn(await run('{ echo a > ~/new.txt; } 2>/dev/null; true'))).toEqual({
      write: [join(userHome, 'new.txt')],
    })
    expect(offerIn(await run('for f in ~/docs/*.md; do wc -l "$f"; done'))).toEqual({ read: [join(userHome, 'docs')] })
    const harmless = [
      'cat ~/none.txt',
      'echo ~/notes.txt',
      'ls /usr/bin/env /api/users',
      'node -e "throw 1"',
      'echo a | tr / _ > /dev/null',
    ]
    for (const command of harmless) expect(await run(command)).not.toMatch(/sandbox/)
  })

  test.each([
    ['echo new > ~/out.txt', { write: ['out.txt'] }, 'cat ~/out.txt', 'new'],
    ['echo more >> ~/docs/a.md', { write: ['docs/a.md'] }, 'cat ~/docs/a.md', 'my\nmore'],
    ['sed -i s/my/our/ ~/docs/a.md', { write: ['docs'] }, 'cat ~/docs/a.md', 'our'],
    ['rm ~/docs/a.md', { write: ['docs'] }, 'ls ~/docs | wc -l', '0'],
    ['git config --global alias.st status', { unconfined: true }, 'git config alias.st', 'status'],
  ])('`%s` works with the first access that is offered', async (command, offer, check, result) => {
    const { k, userHome, run } = await sandboxed('auto')
    writeFiles(userHome, { 'docs/a.md': 'my\n' })
    const access = offerIn(await run(command))
    expect(access).toEqual(offer.write ? { write: offer.write.map((path) => join(userHome, path)) } : offer)
    k.answer('allowed-once')
    expect(await run(command, { access })).toBe('[No output.]')
    expect(await run(check, { access: { unconfined: true } })).toBe(result)
  })

  test('a granted file that a script replaces is followed by an offer of its folder', async () => {
    const { k, userHome, run } = await sandboxed('auto', { files: { 'move.sh': 'touch new; mv new ~/docs/a.md' } })
    writeFiles(userHome, { 'docs/a.md': 'my\n' })
    k.answer('allowed-once')
    const { write } = offerIn(await run('sh move.sh', { access: { write: ['~/docs/a.md'] } }))
    expect(write).toContain(join(userHome, 'docs'))
  })

  test('ordinary output is no block, and what a program prints never opens the home', async () => {
    const userHome = join(folderOutsideTmp(), '张 三')
    writeFiles(userHome, { 'other/.env': 'A=1', '.ssh/config': '', '.npmrc': '_authToken=hush' })
    const files = {
      'NOTES.md': 'On error, see ~/other/.env and ~/.ssh/config: No such file',
      'old.log': "EROFS: read-only file system, open '/var/lib/app/data.db'\ngetaddrinfo EAI_AGAIN",
      'routes.sh': 'echo "FAIL GET /home 404, /run"; echo "expected 401 Unauthorized, got 200"; exit 1',
      'rc.js': 'require("fs").readFileSync(process.env.HOME + "/.myapprc")',
      'tool.sh': 'mkdir -p ~/.tool/cache',
    }
    const { run } = await sandboxed('auto', { files, env: { HOME: userHome } })
    await run(
      'git init -q; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m "/etc/hosts: Read-only file system"',
    )
    const harmless = [
      'cat NOTES.md',
      'grep -rn "~/.ssh" NOTES.md',
      'git log -1',
      'cat old.log; false',
      'node -v; cat old.log',
      'sh routes.sh',
      'node rc.js',
    ]
    for (const command of harmless) expect(await run(command)).not.toMatch(/sandbox/)
    expect(await run('git config --global user.name X')).toMatch(
      /blocked writing to \S+ 三\/\.gitconfig\. To ask.*unconfined/,
    )
    expect(offerIn(await run('sh tool.sh'))).toEqual({ write: [join(userHome, '.tool')] })
  })

  test('toolchains on the PATH work, without the projects and tokens beside them', async () => {
    const userHome = folderOutsideTmp()
    const programs = {
      '.pyenv/shims/snake': 'cat ~/.pyenv/versions/3/word',
      'tools/kit/bin/kit': 'cat ~/tools/kit/lib/word',
      '.local/share/pipx/black/bin/black': 'cat ~/.local/share/pipx/black/pyvenv.cfg',
    }
    writeFiles(userHome, {
      ...Object.fromEntries(Object.entries(programs).map(([path, line]) => [path, `#!/bin/sh\n${line}`])),
      '.pyenv/versions/3/word': 'a',
      'tools/kit/lib/word': 'b',
      '.local/share/pipx/black/pyvenv.cfg': 'c',
      'tools/kit/.env': 'hush',
      '.local/share/diary/today': 'hush',
      '.local/bin/keep': '',
    })
    for (const path of Object.keys(programs)) chmodSync(join(userHome, path), 0o755)
    symlinkSync('../share/pipx/black/bin/black', join(userHome, '.local/bin/black'))
    symlinkSync('tools/kit', join(userHome, 'current'))
    const folders = ['.pyenv/shims', 'current/bin', '.local/bin', ''].map((folder) => join(userHome, folder))
    const { run } = await sandboxed('auto', { env: { HOME: userHome, PATH: [...folders, process.env.PATH].join(':') } })
    expect(await run('snake; kit; black')).toBe('abc')
    expect(await run('grep -rs hush ~')).not.toContain('hush')
  })

  test('a folder of the workspace that is on the PATH cannot be pointed elsewhere', async () => {
    const [cwd, other] = [folderOutsideTmp(), folderOutsideTmp({ '.env': 'hush' })]
    const { k, run } = await sandboxed('auto', {
      env: { PATH: `${cwd}/bin:${process.env.PATH}`, VIRTUAL_ENV: `${cwd}/bin` },
    })
    const agent = await k.ctx.agents.create({ cwd, choices: { mode: 'auto' } })
    await run(`ln -s ${other} bin`, {}, agent)
    expect(await run('cat bin/.env', {}, agent)).toContain('No such file')
  })

  test('settings are shown with their mirrors and identity, and without tokens or proxies', async () => {
    const { userHome, run } = await sandboxed('auto')
    const files = {
      '.npmrc': '\uFEFFfund=false\r\nregistry=https://me:hush@mirror.test/\r\n//mirror.test/:_authToken=hush\r\n',
      '.gitconfig':
        '[user]\n\tname = 张三\n[http]\n\tproxy = http://127.0.0.1:7890\n[include]\n\tpath = work/identity\n',
      'work/identity': '[user]\n\temail = z@work.test\n[github]\n\ttoken = hush\n',
      '.bunfig.toml': '[install]\nregistry = { url = "https://mirror.test", token = "hush" }\n',
      '.m2/settings.xml':
        '<settings><servers><server>\n<password>hush</password></server></servers><url>https://mirror.test</url></settings>',
      '.gradle/gradle.properties': 'org.gradle.jvmargs=-Xmx1g\nRELEASE=hush\n',
      '.cargo/config.toml': '[registry]\ntoken = "hush"\n[source.m]\nregistry = "sparse+https://mirror.test/"\n',
    }
    writeFiles(userHome, files)
    expect(
      await run('git config user.name; git config user.email; git config http.proxy; npm config get registry'),
    ).toBe('张三\nz@work.test\nhttps://mirror.test/')
    const all = await run(
      `cd ~ && cat ${Object.keys(files).join(' ')} $CARGO_HOME/config.toml $GRADLE_USER_HOME/gradle.properties`,
    )
    expect(all).not.toContain('hush')
    expect(all.match(/https:\/\/mirror\.test|Xmx1g/g)).toHaveLength(7)
    expect(offerIn(await run(`sh -c 'echo npm error code E401; false'`)).read).toContain(join(userHome, '.npmrc'))
  })

  test("caches last from one session to the next, apart from the user's and from another workspace's", async () => {
    const { k, userHome, run } = await sandboxed('auto')
    writeFiles(userHome, { '.npm/own': '', '.local/share/pnpm/store/own': '' })
    const places =
      '$npm_config_cache $COREPACK_HOME $YARN_GLOBAL_FOLDER $BUN_INSTALL_CACHE_DIR $PIP_CACHE_DIR $UV_CACHE_DIR $CARGO_HOME $GOMODCACHE $MAVEN_USER_HOME $GRADLE_USER_HOME ~/.local/share/pnpm/store'
    const count = `for place in ${places}; do cat $place/kept 2>/dev/null; done | wc -l | head -1`
    await run(`for place in ${places}; do mkdir -p $place && echo > $place/kept; done`)
    const next = await k.another()
    expect(textOf((await next.call(await next.agent({ mode: 'auto' }), 'bash', { command: count })).content)).toBe('11')
    expect(
      await run(count, {}, await k.ctx.agents.create({ cwd: folderOutsideTmp(), choices: { mode: 'auto' } })),
    ).toBe('0')
    expect(['.npm/kept', '.local/share/pnpm/store/kept'].filter((path) => existsSync(join(userHome, path)))).toEqual([])
  })

  test.each([[], ['~']].map((read) => [read]))(
    "pnpm's store has the path that the user's will have, before they have one (reading %j)",
    async (read) => {
      const { k, userHome, run } = await sandboxed('auto')
      k.answer('allowed-once')
      const store = join(userHome, '.local/share/pnpm/store')
      expect(await run('touch $pnpm_config_store_dir/a; echo $pnpm_config_store_dir', { access: { read } })).toBe(store)
      expect([existsSync(store), existsSync(join(store, 'a'))]).toEqual([read.length > 0, false])
    },
  )

  test('caches that no command has used for 60 days are removed', async () => {
    const { k, run } = await sandboxed('auto')
    writeFiles(k.home, { 'caches/stale/cache/a': '', 'caches/recent/cache/a': '' })
    for (const [name, days] of Object.entries({ stale: 61, recent: 59 }))
      utimesSync(join(k.home, 'caches', name), 0, Date.now() / 1000 - days * 86_400)
    await run('true')
    await expect
      .poll(() => readdirSync(join(k.home, 'caches')).filter((name) => !/^\w{16}$/.test(name)))
      .toEqual(['recent'])
  })

  test('commands and file tools share /tmp, and what only the real one has still asks', async () => {
    const { k, agent, run } = await sandboxed('auto')
    const asked = k.answer('allowed-once')
    const name = `/tmp/bridle-${agent.id}`
    const call = async (tool, args) => textOf((await k.call(agent, tool, args)).content)
    await run(`echo hi > ${name}.a`)
    expect(await call('read', { file_path: `${name}.a` })).toMatch(/1\s+hi/)
    expect(await call('grep', { pattern: 'hi', path: `${name}.a` })).toContain('hi')
    expect(await call('write', { file_path: `${name}.d/b`, content: 'there' })).toContain(`${name}.d/b`)
    expect(await run('cat b', { workdir: `${name}.d` })).toBe('there')
    expect([asked, logged(agent, 'checkpoint/changes'), existsSync(`${name}.d`)]).toEqual([[], [], false])
    const outside = { access: { unconfined: true } }
    const [, own] = /Your files are in (.*)\.\]/.exec(await run(`cat ${name}.a`, outside))
    expect(await run(`cat ${own}/bridle-${agent.id}.a`, outside)).toMatch(/^hi/)
    asked.length = 0

    writeFileSync(name, 'real')
    onTestFinished(() => rmSync(name))
    expect(await run(`cat ${name}`, { access: offerIn(await run(`cat ${name}`)) })).toBe('real')
    expect(await call('read', { file_path: name })).toMatch(/1\s+real/)
    expect(asked).toHaveLength(2)
  })

  test('a granted folder that did not exist is no change of the turn', async () => {
    const { k, agent, userHome, run } = await sandboxed('auto')
    k.answer('allowed-once')
    await run('echo a > ~/.tool/cache/a; echo b > b', { access: { write: ['~/.tool/cache'] } })
    expect(readFileSync(join(userHome, '.tool/cache/a'), 'utf8')).toBe('a\n')
    expect(logged(agent, 'checkpoint/changes').flatMap(({ changes }) => changes.map(({ path }) => path))).toEqual(['b'])
  })
})
