#pragma once

#include <util/class/class.h>

namespace sc {

/// Stands in an input for another object: a KeyVal constructs the proxy and hands out object().
class DescribedClassProxy : public DescribedClass {
 public:
  virtual Ref<DescribedClass> object() = 0;
};

}  // namespace sc
