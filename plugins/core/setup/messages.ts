import { defineMessages } from '#sdk/ui'

export const t = defineMessages({
  title: 'Your set-up',
  lead: 'What Bridle found from Claude Code, Codex, Cursor and dsh, in this folder and in your home.',
  nothing: 'Nothing was found',
  nothingHint:
    'If you use Claude Code, Codex, Cursor or dsh, their instructions, rules, skills, commands, subagents, hooks and MCP servers show here.',
  instructions: 'Instructions',
  rule: 'Permission rules',
  skill: 'Skills',
  command: 'Commands',
  subagent: 'Subagents',
  hook: 'Hooks',
  'mcp-server': 'MCP servers',
  setting: 'Other settings',
  project: 'This folder',
  personal: 'Yours',
  plugin: 'Plugin',
  'in-force': 'In force',
  'on-demand': 'When needed',
  'needs-trust': 'Needs your trust',
  offered: 'Can be brought over',
  'passed-over': 'Not used',
  review: 'Review',
  bring: 'Bring over',
  notNow: 'Not now',
  trust: 'Trust',
  distrust: 'Stop trusting',
  trustTitle: 'Trust this?',
  trustRun:
    'This runs in the sandbox, without asking you each time. You are asked again if the text below changes, but not if a script that it calls does.',
  trustServer:
    'Bridle starts this server in the sandbox, or connects to its address. You are asked again if the text below changes, but not if the server’s code does.',
  trustRead: 'This file is outside the open folder. Its text will be sent to the model with each request.',
  waiting: 'This folder comes with set-up that you have not trusted yet. None of it has run.',
  offer: 'You have instructions, hooks or MCP servers in other agent tools. Bridle can bring them over.',
})
