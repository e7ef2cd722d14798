"""What a client fetches when it renders an answer or previews its links. Parsers load on use."""
