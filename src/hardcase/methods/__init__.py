"""Each method is one `async def search(run, settings)`, with its templates in `prompts/`."""
