#include "archived.h"

static sc::ClassDesc Archived_cd(typeid(Archived), "Archived", 1, "public DescribedClass", nullptr,
                                 sc::create<Archived>);

Archived::Archived(const sc::Ref<sc::KeyVal>& /*keyval*/) {}
