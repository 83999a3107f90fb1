#include "engine/io/markup.hpp"

#include "engine/io/fields.hpp"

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
    return escaped;
}

std::string csv_field(std::string_view text) {
    std::string field;
    if (text.find_first_of("=+-@\t\r") == 0 && !parse_number(text)) field.push_back('\'');
    if (text.find_first_of(",;\"\r\n") == std::string_view::npos) return field.append(text);
    field.insert(field.begin(), '"');
    for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
    field.push_back('"');
    return field;
}

}  // namespace springtide
