# The desktop app and `bridle serve`.
bundles: [core, models, safety, tools, workbench]
