"""What a client fetches when it renders an answer as Markdown or HTML. Parsers load on use."""
