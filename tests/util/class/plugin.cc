#include <util/keyval/keyval.h>

namespace {

struct Plugged : sc::DescribedClass {
  explicit Plugged(const sc::Ref<sc::KeyVal>& keyval) : word(keyval->get("word", "none")) {}
  void print(std::ostream& out) const override { out << word; }
  std::string word;
};

sc::ClassDesc Plugged_cd(typeid(Plugged), "Plugged", 7, "public DescribedClass",
                         sc::ClassDoc{"prints a word", {{"word", "none", "what to print"}}},
                         nullptr, sc::create<Plugged>);

}  // namespace
