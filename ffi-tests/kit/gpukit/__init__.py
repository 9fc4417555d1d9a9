"""The GPU kit. See docs/gpu-kit.md.

It has two halves. The supervisor (`cli`, `commands`, `runner`, `report`, `text`) uses the standard library alone and
never touches the GPU, so nothing that happens there can stop it. It starts processes (`worker`, or pytest with
`pytest_plugin`), which say through `events` how each step went.
"""
