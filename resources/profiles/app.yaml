# The desktop app and `bridle serve`.
bundles: [core, turns, models, safety, tools, workbench]
