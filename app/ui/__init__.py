"""The Gradio app. A tab is a class in `tabs`, with a template of the same name."""
