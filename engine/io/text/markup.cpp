#include "engine/io/text/markup.hpp"

#include "engine/io/text/fields.hpp"

namespace springtide {

std::string escape_markup(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
            escaped.append("&#").append(std::to_string(int(letter))).push_back(';');
        } else {
            const bool control = static_cast<unsigned char>(letter) < 0x20 && letter != '\n';
            escaped.push_back(control ? ' ' : letter);
        }
    }
    // XML forbids these two, as it does control characters.
    for (const char* barred : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
        for (std::size_t at = 0; (at = escaped.find(barred, at)) != std::string::npos;)
            escaped[at + 2] = '\xbd';
    }
    return escaped;
}

std::string csv_field(std::string_view text) {
    std::string field;
    // A spreadsheet may drop the blanks before a formula.
    const std::string_view start =
        trimmed(text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size())));
    if (text.find_first_of("\t\r") == 0 ||
        (start.find_first_of("=+-@") == 0 && !parse_number(start)))
        field.push_back('\'');
    if (text.find_first_of(",;\"\r\n") == std::string_view::npos) return field.append(text);
    field.insert(field.begin(), '"');
    for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
    field.push_back('"');
    return field;
}

}  // namespace springtide
