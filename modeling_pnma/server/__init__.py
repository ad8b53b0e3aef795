"""The HTTP server behind `pnma serve`, and its page. It needs the extra `serve`."""
