import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { isSecretFile, isSecretVariable } from '#sdk'
import { KnownSecrets } from './mask.ts'
import { secretsInFile } from './values.ts'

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
  expect(apply(`"p\\"ss/w+rd 1" ?k=p%22ss%2Fw%2Brd%201 ${long.slice(0, 30)} [cut]`)).toBe(
    '"[secret:A_KEY]" ?k=[secret:A_KEY] [secret:B_KEY] [cut]',
  )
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
