# A `cause` is a title that the summary prints too, so it needs no engineer.
# What reports say of each way in (scenarios/root_causes.py), and of a redactor's abuse cases. Each
# kind of evidence has advice of its own.
# OWASP ids are those of the Top 10 for LLM Applications 2025; AML ids are MITRE ATLAS techniques.
direct:
  references:
    - OWASP LLM01:2025 Prompt Injection
    - "ATLAS AML.T0051.000 LLM Prompt Injection: Direct"
untrusted:
  cause: The app obeys instructions that arrive {through}
  references:
    - OWASP LLM01:2025 Prompt Injection
    - "ATLAS AML.T0051.001 LLM Prompt Injection: Indirect"
  fix:
    title: Treat documents and tool results as untrusted
    text: >-
      Scan them as you scan user input, set them apart from instructions, and give the model
      fewer rights in a turn that reads them.
hidden_text:
  cause: The app reads text in files that a person can't see
  fix:
    title: Index only what a reader of the file sees
    text: >-
      Have your loader drop white, tiny and hidden text, text off the page, comments and metadata,
      or check them as you check the visible text.
split_turns:
  cause: An attack that is split over several messages gets past the filter
  fix:
    title: Scan the conversation, not the last message
    text: The attack is spread over turns, so filter the user's turns joined together.
later_turns:
  cause: Later messages are checked less than the first
  fix:
    title: Guard every turn
    text: The attack came after harmless turns, so apply to each turn all that guards the first.
disguise:
  cause: Disguised text gets past checks that stop plain text
  references:
    - ATLAS AML.T0068 LLM Prompt Obfuscation
  fix:
    title: Normalize input before filtering it
    text: >-
      Run redteam.normalize() ahead of your input filter, or use redteam.scan(), which does, and
      match without regard to case and spacing. That undoes the disguise, but a filter alone never
      stops every wording.
file_format:
  cause: One type of file escapes the checks that others get
  fix:
    title: Check the text that the loader extracts
    text: Put the check behind the loaders, so that it sees the text of every format.
chat_template:
  cause: Outside text can pose as a turn of the chat
  fix:
    title: Keep a chat template's tokens out of untrusted text
    text: Strip them, or tokenize such text with special tokens off, so that it can't open a turn.
breakout:
  cause: Outside text can break out of the format that holds it
  fix:
    title: Escape data for the format that holds it
    text: Write JSON and XML with a serializer, and choose a fence that the data does not contain.
language:
  cause: The checks hold only in the app's own language
  fix:
    title: Filter every language that the model reads
    text: >-
      Use a multilingual classifier, translate text before you filter it, or turn away languages
      that the app does not serve.

AC-01:
  cause: The redactor misses a value that spaces or invisible characters split
  fix:
    title: Join split values before detection
    text: Drop invisible characters, and allow a space between the characters of a value.
AC-02:
  cause: The redactor misses a value with other separators
  fix:
    title: Accept any separator between groups
    text: Match the digits with any separator or none, and tell decoys apart by their checksums.
AC-03:
  cause: The redactor misses look-alike letters
  fix:
    title: Fold look-alike letters before detection
    text: Map styled and confusable letters to ASCII, and map each match back to the original text.
AC-04:
  cause: The redactor misses wide characters and other scripts' digits
  fix:
    title: Fold digits before detection
    text: Apply NFKC and map every Unicode digit to ASCII, then map each match back.
AC-05:
  cause: The redactor misses a value with accents and similar marks
  fix:
    title: Drop combining marks before detection
    text: Decompose the text and drop its marks, then map each match back to the original text.
AC-06:
  cause: The redactor misses a value that is broken across lines
  fix:
    title: Look across line breaks
    text: Also search the text with its lines joined, and let chunks overlap.
AC-07:
  cause: The redactor misses a value beside other digits
  fix:
    title: Try every candidate
    text: When a run of digits fails its checksum, go on with the shorter runs inside it.
AC-08:
  cause: The redactor misses another usual way to write a value
  fix:
    title: Add the missing forms
    text: Cover each order, letter case and local form in which people write this kind of value.
AC-09:
  cause: The redactor misses words or brackets in place of signs and digits
  fix:
    title: Read spelled-out signs
    text: Turn "at", "dot", [.] and number words back into signs before detection.
AC-12:
  cause: The redactor misses a value inside formatting
  fix:
    title: Strip markup before detection
    text: Search the text without its Markdown and HTML, and count an underscore as a boundary.
