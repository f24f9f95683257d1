# The desktop app and `bridle serve`. Each bundle lists the plugins of the folder of its name.
bundles: [core, models, safety, tools, workbench, apps]
