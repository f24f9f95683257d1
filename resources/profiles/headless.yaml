# `bridle run` and the other short commands.
bundles: [core, models, safety, tools]
without: [resident, backup]
with:
  - session-search # a session that is deleted from the command line leaves the index too
  - tour
  - creator
  - bots # a bot keeps its role and rights under `bridle run --resume`
  - panels # a plugin with panels also loads where there is no window
  - tui
  - acp
