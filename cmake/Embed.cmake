# Writes a C++ file in the current binary folder that defines `space::name` as the text of the
# given files, joined. CMake runs again when one of them changes.
function(embed_text output space name)
    set(text "")
    foreach(input IN LISTS ARGN)
        file(READ ${input} part)
        string(APPEND text "${part}")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${input})
    endforeach()
    file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
namespace @space@ {
extern const char* const @name@ = R"embedded(@text@)embedded";
}
]])
endfunction()
