"""Prints HTML's character references, from Python's copy of the standard's tables."""

import html
import html.entities


def format_literal(text: str) -> str:
    return '"' + "".join(f"\\x{byte:02X}" for byte in text.encode()) + '"'


print("constexpr NamedReference kNamedReferences[] = {")
for name, characters in html.entities.html5.items():
    print(f'    {{"{name}", {format_literal(characters)}, {len(characters.encode())}}},')
print("};")

print("constexpr char32_t kWindows1252[] = {")
for code in range(0x80, 0xA0):
    print(f"    {ord(html.unescape(f'&#{code};')):#x},")
print("};")
