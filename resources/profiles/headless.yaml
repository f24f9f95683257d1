# `bridle run` and the other short commands.
bundles: [core, models, safety, tools]
