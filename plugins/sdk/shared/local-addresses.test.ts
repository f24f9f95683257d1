import { expect, test } from 'vitest'
import { localAddressesIn } from './local-addresses.ts'

test.each([
  ['  ➜  Local:   http://localhost:5173/app/\n  ➜  Network: http://192.168.1.4:5173/', ['http://localhost:5173/app/']],
  ['Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...', ['http://localhost:8000/']],
  ['Running on http://127.0.0.1:5000. API at http://127.0.0.1:5000/api', ['http://127.0.0.1:5000/']],
  ['Example app listening on port 3000', ['http://localhost:3000/']],
  ['See http://localhost.example.test:80 or http://localhost:99999', []],
])('a server is found in %j', (output, addresses) => {
  expect(localAddressesIn(output)).toEqual(addresses)
})
