// The least that any harness must do: ask, read the file, and ask again. Usage: floor.cjs BASE_URL
const { readFileSync } = require('node:fs')
const { request } = require('node:http')

const messages = [{ role: 'user', content: 'Read the notes' }]

function ask() {
  request(`${process.argv[2]}/chat/completions`, { method: 'POST' }, (response) => {
    let text = ''
    response.on('data', (piece) => (text += piece)).on('end', () => answer(text))
  }).end(JSON.stringify({ model: 'model', stream: true, messages }))
}

function answer(text) {
  const events = text.split('\n\n').filter((event) => event.startsWith('data: {'))
  const parts = events.flatMap((event) => JSON.parse(event.slice('data: '.length)).choices[0]?.delta.tool_calls ?? [])
  if (parts.length === 0) process.exit()
  const call = {
    ...parts[0],
    function: { name: 'read', arguments: parts.map((part) => part.function.arguments).join('') },
  }
  const content = readFileSync(JSON.parse(call.function.arguments).path, 'utf8')
  messages.push(
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: call.id, content },
  )
  ask()
}

ask()
