/* Starts the sampler as the settings ask, and tells the user if it cannot run. */
#ifndef PAPITRACE_RECORD_SAMPLING_H
#define PAPITRACE_RECORD_SAMPLING_H

/* For a constructor, in the process that is traced without a call of its own. The sampler calls
 * `ask_for_journal` once it has something to keep. */
void sampling_begin_at_load(void (*ask_for_journal)(void));

/* A trace has begun, with settings that may differ from those at load. */
void sampling_follow_settings(void);

/* The trace's journal has been opened. */
void sampling_join_journal(void);

/* For the exit of a process that has begun no trace, and so has given no notice. */
void sampling_explain_silence(void);

#endif
