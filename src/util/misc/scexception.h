// The path by which MPQC 3 code includes the exceptions.
#pragma once

#include <util/class/scexception.h>
