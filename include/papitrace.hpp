// A scope guard for papitrace's regions.
#ifndef PAPITRACE_HPP
#define PAPITRACE_HPP

#include "papitrace.h"

#include <string>

namespace papitrace
{

// A region that lasts as long as the object, so an exception or an early return ends it too.
class scope
{
  public:
    PAPITRACE_UNTRACED explicit scope(papitrace_region region) noexcept : region_(region)
    {
        if (region_ != 0)
            papitrace_region_enter(region_);
    }

    PAPITRACE_UNTRACED explicit scope(const char *name, const char *file = nullptr,
                                      int line = 0) noexcept
        : scope(papitrace_region_define(name, file, line))
    {
    }

    PAPITRACE_UNTRACED explicit scope(const std::string &name, const char *file = nullptr,
                                      int line = 0) noexcept
        : scope(name.c_str(), file, line)
    {
    }

    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

    PAPITRACE_UNTRACED ~scope()
    {
        if (region_ != 0)
            papitrace_region_leave(region_);
    }

  private:
    papitrace_region region_;
};

} // namespace papitrace

#undef PAPITRACE_SCOPE
#define PAPITRACE_SCOPE(name)                                                                      \
    const ::papitrace::scope PAPITRACE_JOIN(papitrace_scope_, __COUNTER__)(name, __FILE__, __LINE__)

#endif
