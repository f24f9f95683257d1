# What decides whether a step may start, in the order in which they are asked.
- { id: usage, name: core/usage }
- { id: turn-controls, name: core/turn-controls }
- { id: moved-folders, name: core/moved-folders }
- { id: budgets, name: safety/budgets }
- { id: repeats, name: safety/repeats }
- { id: recovery, name: core/recovery }
- { id: changed-files, name: safety/changed-files }
- { id: compaction, name: core/compaction }
