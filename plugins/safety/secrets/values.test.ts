import { execFileSync } from 'node:child_process'
import { generateKeyPairSync } from 'node:crypto'
import { inspect, parseEnv } from 'node:util'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { isSecretFile, isSecretVariable } from '#sdk'
import { KnownSecrets } from './mask.ts'
import { secretsAt, secretsInFile } from './values.ts'

function knowing(text) {
  const known = new KnownSecrets()
  for (const secret of secretsInFile(text, true)) known.add(secret)
  return known
}

test.each([
  ['API_KEY=abc123def456\r\n', 'API_KEY=[secret:API_KEY]\r\n'],
  ['export STRIPE_SECRET="two words 42" # live', 'export STRIPE_SECRET="[secret:STRIPE_SECRET]" # live'],
  ["DB_PASS = '密码很长很长很长1'", "DB_PASS = '[secret:DB_PASS]'"],
  ['TOKEN=a1b2c3d4e5 # mine\nPORT=3000', 'TOKEN=[secret:TOKEN] # mine\nPORT=3000'],
  ['# OLD_TOKEN=a1b2c3d4e5', '# OLD_TOKEN=[secret:OLD_TOKEN]'],
  ['DATABASE_URL=postgres://app:s3cr3t-pw@db/app', 'DATABASE_URL=postgres://app:[secret:DATABASE_URL]@db/app'],
  ['MAPS=9f8e7d6c5b4a39281706f5e4d3c2b1a0', 'MAPS=[secret:MAPS]'],
  ['{"clientSecret": "zX-91_kkk", "user": "a"}', '{"clientSecret": "[secret:clientSecret]", "user": "a"}'],
  ['db:\n  password: hunter2\n', 'db:\n  password: [secret:password]\n'],
  ['machine a.test login me password hunter2', 'machine a.test login me password [secret:password]'],
  ['DB_PW=Maple2031x\nADMIN_PIN=739184\nLED_PIN=13', 'DB_PW=[secret:DB_PW]\nADMIN_PIN=[secret:ADMIN_PIN]\nLED_PIN=13'],
  ['api_key: >-\n  q8Zr3LmN0pXy\nport: 80', 'api_key: >-\n  [secret:api_key]\nport: 80'],
  ['keys = ["q8Zr3LmN0pXy7VtK2sWd9HfA", "a"]', 'keys = ["[secret:key]", "a"]'],
  ['Maple-2031x\n', '[secret:key]\n'],
  ['User name,Password\r\nli,Maple2031x\r\n', 'User name,Password\r\nli,[secret:Password]\r\n'],
  ['db.test:5432:*:app:s3cr3t-pw', 'db.test:5432:*:app:[secret:password]'],
  ['9f8e7d6c5b4a39281706f5e4d3c2b1a0\n', '[secret:key]\n'],
  ['Private-Lines: 1\nAAAAIGx0b3BzZWNyZXQ4\nComment: a', 'Private-Lines: 1\n[secret:private-key]\nComment: a'],
  ['//r.test/:_authToken=npm_abcdefghij0123456789', '//r.test/:_authToken=[secret:_authToken]'],
  [
    '-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----END PRIVATE KEY-----',
    '-----BEGIN PRIVATE KEY-----\n[secret:private-key]\n-----END PRIVATE KEY-----',
  ],
])('%j is masked', (text, masked) => {
  expect(knowing(text).apply(text)).toBe(masked)
})

test('settings, references and empty values are left as they are', () => {
  const text =
    'NODE_ENV=development\nAPI_KEY=\nTOKEN=${OTHER}\nKEY_FILE=./a.pem\nAUTH=true\nMAX_TOKENS=4096\nURL=https://a.test/x\n'
  expect(secretsInFile(text, true)).toEqual([])
})

test('routes, addresses, commits and what is yet to be filled in stay', () => {
  const values = {
    PASSWORD_RESET_URL: '/account/password',
    AUTH_URL: 'http://localhost:3000/api/v1/auth',
    SESSION_KEY: 'connect.sid',
    RELEASE_SHA: '9f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c',
    GIPHY_API_KEY: 'your-giphy-api-key',
    DISCORD_SECRET: 'discord-client-secret',
    NEXT_PUBLIC_MAPS: 'q8Zr3LmN0pXy7VtK2sWd9HfA',
  }
  const { apply } = knowing(Object.entries(values).reduce((text, pair) => `${text}${pair.join('="')}"\n`, ''))
  expect(Object.values(values).map(apply)).toEqual(Object.values(values))
  expect(['OAUTH2_CLIENT_SECRET_FOR_STAGING=\n', '# nothing\n'].flatMap((text) => secretsInFile(text, true))).toEqual(
    [],
  )
})

test('of a config file, only what looks like a real secret is masked', () => {
  const valuesAt = (path, text) => secretsAt(path, text).map(({ value }) => value)
  expect(valuesAt('wp-config.php', "define( 'DB_PASSWORD', 'Maple2031x' );")).toEqual(['Maple2031x'])
  expect(valuesAt('config/database.yml', 'password: <%= ENV["DB2"] %>\nlive:\n  password: Maple2031x')).toEqual([
    'Maple2031x',
  ])
  expect(valuesAt('locales/en/auth.json', '{ "password": "Password", "token": "Enter the 6 digits" }')).toEqual([])
})

test.each(['ed25519', 'rsa', 'ec'])('an %s key from any file is masked by its form, also as it streams', (type) => {
  const { privateKey } = generateKeyPairSync(type, { modulusLength: 2048, namedCurve: 'P-256' })
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' })
  const lines = key.trim().split('\n')
  const body = lines.slice(1, -1).filter(({ length }) => length >= 40)
  const numbered = lines.map((line, index) => `./odd-name:${index + 1}:${line}\n`)
  for (const text of [numbered.join(''), numbered.slice(0, 2).join(''), JSON.stringify({ key })]) {
    const masked = new KnownSecrets().apply(text)
    expect(body.filter((line) => masked.includes(line.slice(8)))).toEqual([])
  }
  expect(new KnownSecrets().unfinished(`a\n${lines[0]}\n`)).toBe(lines[0].length + 1)
})

test("a provider's token is masked by its form, and code that only speaks of keys is not", () => {
  const { apply } = new KnownSecrets()
  expect(apply(`t=ghp_${'q8Zr3LmN0pXy7VtK2s'.repeat(2)};`)).toBe('t=[secret:token];')
  const code = `if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) createPrivateKeyFromPemWithOptionalPassphraseOrThrow(pem)
    ghp_${'x'.repeat(36)} npm_config_update_notifier sk-learn-is-a-library-for-machine-learning`
  expect(apply(code)).toBe(code)
})

test('names of models and buckets, and numbers that only contain a password, stay', () => {
  const { apply } = knowing(
    'MODEL=claude-3-5-sonnet-20241022\nBUCKET=acme-prod-assets-2024-eu1\nADMIN_PASSWORD=12345678\nID=550e8400-e29b-41d4-a716-446655440000',
  )
  const plain = 'claude-3-5-sonnet-20241022 acme-prod-assets-2024-eu1 13812345678'
  expect(apply(`${plain} 12345678 550e8400-e29b-41d4-a716-446655440000`)).toBe(
    `${plain} [secret:ADMIN_PASSWORD] [secret:ID]`,
  )
})

test('the password of an address is also masked once decoded', () => {
  expect(knowing('DB=mysql://a:p%40ss-9x7k@db/a').apply('p@ss-9x7k')).toBe('[secret:DB]')
})

test('a password that is an ordinary word is masked only where it is the password', () => {
  const { apply } = knowing('DB_PASSWORD=postgres')
  expect(apply('image: postgres\nDB_PASSWORD: "postgres"\npostgres://u:postgres@db')).toBe(
    'image: postgres\nDB_PASSWORD: "[secret:DB_PASSWORD]"\npostgres://u:[secret:DB_PASSWORD]@db',
  )
})

test('a secret is also masked in JSON, in an address, and when its end was cut off', () => {
  const long = 'sk-0123456789abcdefghijklmnopqrstuvwxyz'
  const { apply } = knowing(`A_KEY='p"ss/w+rd 1'\nB_KEY=${long}`)
  expect(apply(`"p\\"ss/w+rd 1" ?k=p%22ss%2Fw%2Brd%201 ${long.slice(0, 16)} [cut]`)).toBe(
    '"[secret:A_KEY]" ?k=[secret:A_KEY] [secret:B_KEY] [cut]',
  )
})

test.each([
  'p%40ss%2Fw%26rd+%C3%A91%21',
  'p%40ss/w%26rd%20%c3%a91!',
  String.raw`p@ss\/w\u0026rd \u00e91!`,
  String.raw`p@ss/w\&rd\ é1\!`,
  'p@ss/w&amp;rd é1!',
])('a secret that is escaped as %s is masked', (text) => {
  expect(knowing("A_KEY='p@ss/w&rd é1!'").apply(`<${text}>`)).toBe('<[secret:A_KEY]>')
})

test.each([
  ['DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=@;EndpointSuffix=a.test', 'Kq9Zx7Lm2Vb5/c8Rt1Yw+g=='],
  ['Endpoint=sb://a.test/;SharedAccessKeyName=Root;SharedAccessKey=@', 'Kq9Zx7Lm2Vb5Nc8R='],
  ['https://a.test/box?sv=2024&sig=@&sp=r', 'Kq9Zx7Lm2Vb5%2Fc8R'],
  ['jdbc:mysql://localhost/app?user=root&password=@&ssl=true', 'jdbc14pw3'],
  ['jdbc:sqlserver://localhost;user=sa;password={@};encrypt=true', 'a;b14pw3x'],
  ['Server=localhost;User Id=sa;Password=@;', 'Sq1 14!strong'],
  ['Driver=x; Uid=sa; Pwd=@', 'postgres'],
  ['host=db password=@ dbname=app', 'libpq14pw'],
  ['cache.test:6380,password=@,ssl=True', 'Kq9Zx7Lm2Vb5='],
])('the secret in the connection string %s is masked, and the variable withheld', (form, secret) => {
  const value = form.replace('@', secret)
  const { apply } = knowing(`MAIN="${value}"`)
  expect(apply(`./.env:3:MAIN="${value}"`)).not.toContain(secret)
  expect(apply(secret) === secret).toBe(secret === 'postgres')
  expect(isSecretVariable('SQLCONNSTR_MAIN', value)).toBe(true)
})

test('strings of options without a secret are passed on', () => {
  const values = [
    'Server=db;Integrated Security=true;Encrypt=yes',
    '-Xmx1g -Djavax.net.ssl.trustStorePassword=changeit',
    'rs=0:di=01;34:*.key=01;35',
    'https://a.test/list?sort_key=name&page=2',
  ]
  expect(values.filter((value) => isSecretVariable('OPTIONS', value))).toEqual([])
})

test.each([
  ['ADMIN_PASSWORD=correct-horse-battery', 'correct-horse-battery'],
  ['DB=postgres://app:blue-tiger@db/app', 'blue-tiger'],
  ['REDIS_PASSWORD=r3d!s#14pw', parseEnv('A=r3d!s#14pw').A],
  ['REDIS_PASSWORD=r3d!s#14pw', 'r3d!s#14pw'],
  ['A_SECRET=`back tick 14`', 'back tick 14'],
  ['A_SECRET="co$$t-14-x"', 'co$t-14-x'],
  ['MYSQL_DSN=root:go14pass9@tcp(127.0.0.1:3306)/app', 'go14pass9'],
  ['SLACK_WEBHOOK_URL=https://a.test/services/T0A/B0B/q8Zr3LmN0pXy7VtK2sWd9HfA', 'q8Zr3LmN0pXy7VtK2sWd9HfA'],
  ['RPC_URL=https://a.test/v2/q8Zr3LmN0pXy7VtK2sWd9HfA', 'q8Zr3LmN0pXy7VtK2sWd9HfA'],
])('of %s, %s is masked wherever a program prints it', (text, printed) => {
  expect(knowing(text).apply(`with /${printed}, ok`)).toMatch(/^with \/\[secret:[\w:]+], ok$/)
})

test('stock passwords, and one that is also a name, stay elsewhere', () => {
  const { apply } = knowing('A_SECRET=change-me\nDB_USER=shop_api\nDB_PASSWORD=shop_api\nCACHE_KEY=user-profile')
  expect(apply('change-me shop_api user-profile')).toBe('change-me shop_api user-profile')
})

test.each([
  (bytes) => inspect(bytes),
  (bytes) => inspect(new Uint8Array(bytes)),
  (bytes) => JSON.stringify(bytes),
  (bytes) => `[${bytes.join(' ')}]`,
  (bytes) => bytes.toString('hex').replaceAll(/../g, '0x$&, '),
  (bytes) => bytes.toString('hex').replaceAll(/../g, String.raw`\x$&`),
  (bytes) => bytes.toString('hex').toUpperCase().match(/../g).join('-'),
])('bytes that a program prints are masked: %#', (print) => {
  const { apply } = knowing('A_KEY=superSecret14x')
  expect(apply(print(Buffer.from('superSecret14x')))).toMatch(/^\D*(8Array\(14\))?\D*\[secret:A_KEY]\D*$/)
  expect(apply(print(Buffer.from('nothing to hide')))).toBe(print(Buffer.from('nothing to hide')))
})

const base64 = (text) => Buffer.from(text).toString('base64')

test('a secret is masked in base64 and hex, wherever it lies in the data and the data in the text', async () => {
  const { apply } = knowing('A_KEY=k9?x>7~q-密3')
  const around = fc.string({ maxLength: 9 })
  const encoding = fc.constantFrom('base64', 'base64url', 'hex')
  const lead = fc.constantFrom('Basic ', 'https://a.test/v1/', '+', 'id_', String.raw`\n`, '0x')
  await fc.assert(
    fc.property(around, around, encoding, lead, (before, after, name, start) => {
      const encode = (value) => start + Buffer.from(before + value + after).toString(name)
      expect(apply(encode('k9?x>7~q-密3'))).toMatch(/^.{0,18}\[secret:A_KEY]$/)
      expect(apply(encode('nothing to hide'))).toBe(encode('nothing to hide'))
    }),
    { seed: 14, numRuns: 300 },
  )
})

test('Basic auth, a Kubernetes secret and a Docker login in one are masked, both ways round', () => {
  const { apply } = knowing(`DB_PASSWORD=hunter2\nAPI_KEY=abc123def456\ntoken: ${base64('decoded-7-k2')}`)
  const docker = base64(JSON.stringify({ auth: base64('me:abc123def456') }))
  expect(apply(`Basic ${base64('admin:hunter2')} pw: ${base64('hunter2')} ${docker} decoded-7-k2`)).toBe(
    'Basic [secret:DB_PASSWORD] pw: [secret:DB_PASSWORD] [secret:API_KEY] [secret:token]',
  )
})

test.each([
  ['base64 | fold -w 76', 57],
  ['od -An -tx1', 16],
  ['od -Ax -tx1', 16],
  ['od -c', 16],
])('no line of `%s` is left that has four bytes of a secret', (command, width) => {
  const secret = 'Zq8-Xw7_Vu6.Ts5+Rp4/On3'
  const { apply } = knowing(`A_KEY=${secret}`)
  for (const start of [width - 20, width - 11, width - 4].map((at) => at + width)) {
    const input = 'abcdefghijklmnopqrstuvwxyz'.repeat(5).slice(0, start) + secret
    const lines = apply(execFileSync('sh', ['-c', command], { input, encoding: 'utf8' })).split('\n')
    const held = (line) => Math.min(input.length, (line + 1) * width) - Math.max(start, line * width)
    expect(lines.map((line) => line.includes('[secret:A_KEY]'))).toEqual(lines.map((_, line) => held(line) >= 4))
  }
})

test('a line of xxd or hexdump goes with its column of text', () => {
  const dump = `00000000: 4b45 593d 6162 6331 3233 6465 6634 3536  KEY=abc123def456
00000010  20 20 20 20 20 20 20 20  61 62 63 31 32 33 64 65  |        abc123de|`
  expect(knowing('API_KEY=abc123def456').apply(dump)).toBe('00000000: [secret:API_KEY]\n00000010  [secret:API_KEY]')
})

test('text that comes in pieces is masked as the whole would be', async () => {
  const { apply, unfinished } = knowing('API_KEY=abc123def456\nDB_PASSWORD=postgres')
  const text = 'a abc123def456 b\nDB_PASSWORD=postgres\nabc1 postgres://u:postgres@db\n'
  const inPieces = (cuts) => {
    let [held, shown] = ['', '']
    for (const [index, cut] of [...cuts, text.length].entries()) {
      const all = held + text.slice(cuts[index - 1] ?? 0, cut)
      held = all.slice(all.length - unfinished(all))
      shown += apply(all.slice(0, all.length - held.length))
    }
    return shown
  }
  const cuts = fc.uniqueArray(fc.nat(text.length)).map((each) => each.toSorted((a, b) => a - b))
  await fc.assert(
    fc.property(cuts, (each) => void expect(inPieces(each)).toBe(apply(text))),
    { seed: 14, numRuns: 300 },
  )
})

test('files and variables are known by their names', () => {
  const files = ['.env', 'a/.env.local', 'prod.env', 'C:\\k\\id_rsa', 'tls.key', '.aws/credentials', 'secrets.yaml']
  const otherFiles = [
    '.env.example',
    'id_rsa.pub',
    'src/env.ts',
    'environment.yml',
    'credentials.ts',
    'secrets.example.yaml',
  ]
  expect([...files, ...otherFiles].filter(isSecretFile)).toEqual(files)
  const names = ['GITHUB_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'PGPASSWORD', 'npm_config__authToken', 'MYSQL_PWD']
  const otherNames = [
    'PWD',
    'OLDPWD',
    'SSH_AUTH_SOCK',
    'XAUTHORITY',
    'GIT_AUTHOR_NAME',
    'KEYBOARD',
    'TOKENIZERS_PARALLELISM',
    'PATH',
  ]
  expect([...names, ...otherNames].filter((name) => isSecretVariable(name, 'value-1234'))).toEqual(names)
})
