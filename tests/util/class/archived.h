#pragma once

#include <util/class/class.h>

struct Archived : sc::DescribedClass {
  explicit Archived(const sc::Ref<sc::KeyVal>& keyval);
};
