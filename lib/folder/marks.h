/* The names by which an archive tells the tools what OTF2 has no field for. The library writes
 * them and the tools read them, in archives of every release, so none may change. doc/archive.md
 * explains them. */
#ifndef PAPITRACE_FOLDER_MARKS_H
#define PAPITRACE_FOLDER_MARKS_H

#define PROFILE_SUFFIX ".profile"

#define ATTRIBUTE_RESUMED "papitrace::resumed"
#define ATTRIBUTE_UNFINISHED "papitrace::unfinished"
#define ATTRIBUTE_CALLS "papitrace::calls"
#define ATTRIBUTE_FOLDED_CALLS "papitrace::folded_calls"
#define ATTRIBUTE_FOLDED_NS "papitrace::folded_ns"
#define ATTRIBUTE_MEETING "papitrace::collective_on"
#define ATTRIBUTE_NEIGHBORS "papitrace::neighbors"
#define ATTRIBUTE_POLLED_NS "papitrace::polled_ns"
#define ATTRIBUTE_CALL_SITE "papitrace::call_site"
#define CALL_SITE_SEPARATOR "\t" /* between its function and its FILE:LINE */

/* A loop only polls as long as pauses of over 20 microseconds fill at most a quarter of it, which
 * allows for interrupts. The library and the tools judge alike. */
#define POLLING_PAUSE_US 20
#define POLLING_OVER_PAUSES 4

#define PROPERTY_VERSION "PAPITRACE::VERSION"
#define PROPERTY_CUT_SHORT "PAPITRACE::CUT_SHORT"
#define PROPERTY_LACKS_EVENTS "PAPITRACE::LACKS_EVENTS"
#define PROPERTY_CLOCK_ERROR "PAPITRACE::CLOCK_ERROR_NS"
#define PROPERTY_PROFILE "PAPITRACE::PROFILE"
#define PROPERTY_SAMPLES "PAPITRACE::SAMPLES"
#define PROPERTY_GAP "PAPITRACE::GAP"

/* These are followed by _1, _2 and so on. */
#define PROPERTY_NOTICE "PAPITRACE::NOTICE"
#define PROPERTY_STATUS "PAPITRACE::STATUS"
#define PROPERTY_FORMULA "PAPITRACE::FORMULA"

#endif
