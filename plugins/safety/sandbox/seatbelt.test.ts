// Seatbelt cannot run here, so its profile is read back, and asked what it would allow.
import { lstatSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { folderOutsideTmp } from '#test/sandbox.ts'
import { darwinNeedsOf } from './darwin.ts'
import { layoutOf } from './layout.ts'
import { seatbelt } from './seatbelt.ts'

const PROJECT = String.raw`我的 "a") (allow default) ;\ $&=`

function parse(profile: string) {
  const open = [[]]
  for (const [token] of profile.matchAll(/#?"[^"]*"|[()]|[^\s()]+/g)) {
    if (token === '(') open.push([])
    else if (token === ')') open.at(-2).push(open.pop())
    else open.at(-1).push(token.replace(/^#?"(.*)"$/s, '$1'))
  }
  expect(open).toHaveLength(1)
  return open[0]
}

function confined(level = 'strict') {
  const names = [
    ...['.git/config', '.git/hooks/pre-commit', 'a.txt', 'keys/deep/id'].map((name) => `home/${PROJECT}/${name}`),
    ...'home/notes.txt home/.bridle/bridle.db home/.bridle/tmp/a T/other C/other'.split(' '),
    'Bridle.app/Contents/Frameworks/Electron',
  ]
  const base = folderOutsideTmp(Object.fromEntries(names.map((name) => [name, ''])))
  const [home, project, temp] = ['home', `home/${PROJECT}`, 'home/.bridle/tmp'].map((name) => join(base, name))
  const confinement = { level, temp, writable: [project], readable: [], readOnly: [], hidden: [`${project}/keys/deep`] }
  const helper = `${base}/Bridle.app/Contents/Frameworks/Bridle Helper.app/Contents/MacOS/Bridle Helper`
  const user = { home, env: { JAVA_TOOL_OPTIONS: '-Xmx1g' } }
  const needs = () => darwinNeedsOf(confinement, user, { temp: `${base}/T/`, cache: `${base}/C/` }, helper)
  const toolkit = { own: needs().rules, shown: [] }
  const { rules } = layoutOf(confinement, { bridleHome: `${home}/.bridle`, userHome: home, toolkit })
  const argv = seatbelt().wrap({ argv: ['true'], cwd: project, level, temp, rules, links: [], gitConfigs: [] })
  const parameters = Object.fromEntries(argv.flatMap((word) => (/^P\d+=/.test(word) ? [word.split(/=(.*)/s)] : [])))
  const [version, ...forms] = parse(argv[2])

  function matches([kind, ...args], subject, facts) {
    if (kind === 'require-all') return args.every((filter) => matches(filter, subject, facts))
    const value = Array.isArray(args[0]) ? parameters[args[0][1]] : args.at(-1)
    if (kind === 'subpath') return value === '/' || `${subject}/`.startsWith(`${value}/`)
    if (kind === 'regex') return new RegExp(value).test(subject)
    if (kind.endsWith('-prefix')) return subject.startsWith(value)
    return value === subject || facts.includes(value)
  }

  /** Accounts differ on whether a rule that names the operation outranks a later wildcard, so both readings must agree. */
  function allows(operation: string, subject: string, ...facts: string[]): boolean {
    const covers = (name) => name === 'default' || (name.endsWith?.('*') && operation.startsWith(name.slice(0, -1)))
    const matching = forms.filter((form) => {
      const filters = form.filter(Array.isArray)
      const applies = filters.length === 0 || filters.some((filter) => matches(filter, subject, facts))
      return applies && (form.includes(operation) || form.some(covers))
    })
    const [verdict] = matching.at(-1)
    expect(matching.findLast((form) => form.includes(operation))?.[0] ?? verdict).toBe(verdict)
    return verdict === 'allow'
  }
  const access = (path, ...facts) =>
    (allows('file-read-data', path, ...facts) ? 'r' : '') + (allows('file-write-data', path, ...facts) ? 'w' : '')
  return { base, home, project, temp, argv, parameters, version, forms, needs, allows, access }
}

describe.skipIf(process.platform === 'win32')('the Seatbelt profile', () => {
  test.each(['strict', 'denials'])('at %s it is well formed, and no path is part of its text', (level) => {
    const { argv, version, forms, parameters, base, project } = confined(level)
    expect(version).toEqual(['version', '1'])
    expect(new Set(forms.map(([verb]) => verb))).toEqual(new Set(['allow', 'deny']))
    expect(argv[2]).not.toContain(base)
    expect(new Set(argv[2].match(/(?<=param ")\w+/g))).toEqual(new Set(Object.keys(parameters)))
    expect(Object.values(parameters)).toContain(project)
  })

  test("the workspace is open, Git's controls are locked, and the user's other files are hidden", () => {
    const { access, allows, project, home, temp } = confined()
    const inProject = ['a.txt', '.git/index', '.git/config', '.git/hooks/new', 'keys/deep/id']
    expect(inProject.map((name) => access(`${project}/${name}`))).toEqual(['rw', 'rw', 'r', 'r', ''])
    const others = [`${temp}/a`, '/usr/bin/git', `${home}/notes.txt`, `${home}/.bridle/bridle.db`, `${project}2/a`]
    expect(others.map((path) => access(path))).toEqual(['rw', 'r', '', '', ''])
    const removable = ['', '/.git', '/keys', '/a.txt'].filter((name) => allows('file-write-unlink', project + name))
    expect(removable).toEqual(['/a.txt'])
    expect(allows('file-read-metadata', home)).toBe(true)
  })

  test("it has Darwin folders of its own, and the app's frameworks", () => {
    const { access, allows, base, needs, temp } = confined()
    const { DIRHELPER_USER_DIR_SUFFIX: own, xcrun_db: cache, JAVA_TOOL_OPTIONS: java } = needs().variables
    const paths = [`T/${own}/tmp.1`, `C/${own}/clang`, 'T/other', 'T/xcrun_db', 'C/other']
    expect(paths.map((path) => access(`${base}/${path}`))).toEqual(['rw', 'rw', '', '', ''])
    expect([access(cache), access(`${base}/Bridle.app/Contents/Frameworks/Electron`)]).toEqual(['rw', 'r'])
    const sockets = [
      `${temp}/s`,
      `${base}/T/${own}/.java_pid1`,
      `${base}/T/ssh-agent`,
      '/private/var/run/mDNSResponder',
    ]
    expect(sockets.map((path) => allows('network-outbound', path))).toEqual([true, true, false, false])
    expect(java).toMatch(/preferIPv4Stack=true .* -Xmx1g$/)

    rmSync(`${base}/T/${own}`, { recursive: true })
    symlinkSync(`${base}/home`, `${base}/T/${own}`)
    needs()
    expect(lstatSync(`${base}/T/${own}`).isDirectory()).toBe(true)
  })

  test("it has terminals of its own and here-documents, but not the user's terminals", () => {
    const { access } = confined()
    const paths = ['/dev/null', '/dev/ptmx', '/dev/fd/63', '/dev/ttys001', '/dev/bpf0', '/private/var/tmp/other']
    expect(paths.map((path) => access(path, 'REGULAR-FILE'))).toEqual(['rw', 'rw', 'rw', '', '', ''])
    expect(access('/dev/ttys002', 'com.apple.sandbox.pty')).toBe('rw')
    expect(access('/private/var/tmp/sh-thd-17', 'REGULAR-FILE')).toBe('rw')
  })

  test.each([
    ['mach-lookup', 'com.apple.trustd.agent', true],
    ['mach-lookup', 'com.apple.SystemConfiguration.configd', true],
    ['mach-lookup', 'com.apple.SecurityServer', false],
    ['mach-lookup', 'com.apple.coreservices.launchservicesd', false],
    ['lsopen', '', false],
    ['sysctl-read', 'hw.ncpu', true],
    ['sysctl-read', 'kern.procargs2', false],
    ['sysctl-write', 'kern.grade_cputype', true],
    ['process-info-pidinfo', 'others', false],
    ['user-preference-read', 'kCFPreferencesAnyApplication', true],
    ['user-preference-read', 'com.example.mail', false],
    ['network-outbound', 'example.com:443', false],
  ])('%s of %s: %s', (operation, subject, allowed) => {
    expect(confined().allows(operation, subject)).toBe(allowed)
  })

  test('with full access, only what is denied is hidden', () => {
    const { access, project, home } = confined('denials')
    expect([`${home}/notes.txt`, `${project}/keys/deep/id`].map((path) => access(path))).toEqual(['rw', ''])
  })
})
