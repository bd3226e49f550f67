// Classes from shared libraries that the program was not linked with.
#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <util/class/class.h>
#include <util/class/scexception.h>

namespace sc {

// Never closed, since objects of its classes may outlive any handle. Its symbols are global so
// that a later plugin can derive from them.
void ClassDesc::load_plugin(const std::string& path) {
  if (!dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL)) {
    throw FileOperationFailed(std::string("cannot load the plugin: ") + dlerror(), {}, 0, path,
                              FileOperationFailed::OpenR);
  }
}

int ClassDesc::load_class(Text name) {
  const Text search_path = std::getenv("LD_LIBRARY_PATH");
  std::istringstream folders(search_path.empty() ? "." : search_path.str());
  for (std::string entry; !name_to_class_desc(name) && std::getline(folders, entry, ':');) {
    const std::filesystem::path folder = entry.empty() ? "." : entry;
    std::ifstream index(folder / "classes");
    for (std::string line; std::getline(index, line);) {
      std::istringstream words(line);
      std::string library;
      words >> library;
      for (std::string provided; words >> provided;) {
        if (provided == name) load_plugin(folder / library);
      }
    }
  }
  return name_to_class_desc(name) ? 0 : -1;
}

}  // namespace sc
