// Keeps a command's outputs from replacing its inputs, and from being more public than what they
// replace.
#pragma once

#include <filesystem>

namespace springtide {

// While one lasts, the two calls below are remembered, so each command has one. Outside a command
// they do nothing, since the library's caller may mean to replace what it read earlier.
class FileRoleWatch {
  public:
    FileRoleWatch();
    FileRoleWatch(const FileRoleWatch&) = delete;
    FileRoleWatch& operator=(const FileRoleWatch&) = delete;
    ~FileRoleWatch();
};

// Each throws InputError if the same file, under any name, has been noted in the other role. So
// either may come first, as long as all inputs are read before anything is replaced.
void note_input(const std::filesystem::path& path);
void note_output(const std::filesystem::path& path);

// Gives a draft the group and the permissions of the file that it is to replace, if there is one
// and the file system allows it. Call it before anything is written.
void copy_access(const std::filesystem::path& from, const std::filesystem::path& draft);

}  // namespace springtide
