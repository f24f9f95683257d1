# `bridle run` and the other short commands.
bundles: [core, turns, models, safety, tools]
