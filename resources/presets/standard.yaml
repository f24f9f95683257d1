description: Every tool, the project's instructions and live context.
without: [str_replace_editor]
