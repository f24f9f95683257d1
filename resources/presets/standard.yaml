description: Every tool, the project's instructions and live context.
