<abi-corpus version='2.1' soname='libpapitrace.so.0'>
  <elf-function-symbols>
    <elf-symbol name='InitializeInjectionNvtx2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='PAPIF_HL_READ' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='PAPIF_HL_REGION_BEGIN' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='PAPIF_HL_REGION_END' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='PAPIF_HL_STOP' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='PAPI_hl_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='PAPI_hl_region_begin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='PAPI_hl_region_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='PAPI_hl_stop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='__cyg_profile_func_enter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='__cyg_profile_func_exit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='dlclose' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_begin_deep_copy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_begin_fence' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_begin_parallel_for' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_begin_parallel_reduce' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_begin_parallel_scan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_create_profile_section' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_end_deep_copy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_end_fence' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_end_parallel_for' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_end_parallel_reduce' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_end_parallel_scan' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_init_library' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_pop_profile_region' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_profile_event' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_push_profile_region' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_start_profile_section' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='kokkosp_stop_profile_section' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='ompt_start_tool' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papif_hl_read' type='func-type' binding='global-binding' visibility='default-visibility' alias='PAPIF_HL_READ,papif_hl_read_,papif_hl_read__' is-defined='yes'/>
    <elf-symbol name='papif_hl_read_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papif_hl_read__' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papif_hl_region_begin' type='func-type' binding='global-binding' visibility='default-visibility' alias='papif_hl_region_begin_,PAPIF_HL_REGION_BEGIN,papif_hl_region_begin__' is-defined='yes'/>
    <elf-symbol name='papif_hl_region_begin_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papif_hl_region_begin__' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papif_hl_region_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papif_hl_region_end_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papif_hl_region_end__' type='func-type' binding='global-binding' visibility='default-visibility' alias='papif_hl_region_end,papif_hl_region_end_,PAPIF_HL_REGION_END' is-defined='yes'/>
    <elf-symbol name='papif_hl_stop' type='func-type' binding='global-binding' visibility='default-visibility' alias='PAPIF_HL_STOP,papif_hl_stop_,papif_hl_stop__' is-defined='yes'/>
    <elf-symbol name='papif_hl_stop_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papif_hl_stop__' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_attach_mpi' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_finalize_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_init_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_is_finalized_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_is_initialized_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_metric_double_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_metric_int64_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_metric_int_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_parameter_int64_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_parameter_int_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_parameter_string_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_recording_disable_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_recording_enable_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_recording_enabled_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_region_begin_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_region_define_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_region_end_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_region_enter_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_region_leave_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_region_sample_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_region_set_role_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_rewind_begin_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_rewind_end_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_set_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_f_strerror_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_finalize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_finalize_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_function_define' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_init' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_init_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_adapter_abandon_crew' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_adapter_define_region' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_adapter_finish_with_crew' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_adapter_join_crew' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_adapter_note_incomplete' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_buffer_append' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_buffer_clear' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_buffer_extend' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_buffer_release' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_call_site_learn' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_clock_monotonic_ns' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_guard_enter' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_guard_leave' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_hash_bytes' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_hash_text' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_journal_log' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_loaded_import' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_loaded_routine' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_loaded_tool_in_chain' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_loaded_vote' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_map_put' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_map_remove' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_members_compress' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_notice' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_path_make_absolute' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_polls_count_slow' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_progress_is_joining_late' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_progress_note_session' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_progress_note_start' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_record_enter_since' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_record_enter_slow' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_record_enter_with_counters' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_record_leave_slow' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_record_write_long_leave' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_recorder_make_room' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_remark' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_setting_number' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_stream_set_flag' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_text_format' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_text_trim' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_track_begin_leave' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_is_finalized' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_is_finalized_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_is_initialized' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_is_initialized_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_join_family' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_loader_hook' type='gnu-ifunc-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_metric_double' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_metric_double_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_metric_int' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_metric_int64_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_metric_int_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_parameter_int' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_parameter_int64_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_parameter_int_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_parameter_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_parameter_string_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_recording_disable' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_recording_disable_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_recording_enable' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_recording_enable_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_recording_enabled' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_recording_enabled_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_begin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_begin_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_define' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_define_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_end_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_enter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_enter_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_leave' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_leave_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_leave_overlapping' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_sample' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_sample_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_set_role' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_region_set_role_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_rewind_begin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_rewind_begin_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_rewind_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_rewind_end_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_s_begin_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_s_check_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_s_double_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_s_end_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_s_enter_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_s_init_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_s_int64_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_s_metric_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_s_point_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_set_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_strerror' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_strerror_' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_thread_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <elf-variable-symbols>
    <elf-symbol name='papitrace_inner_call_sites' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_caller_of_mpi' size='16' type='tls-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_clock_uses_cpu_counter' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_epoch_page' size='4096' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_region_states' size='2097152' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='papitrace_inner_this_recorder' size='8' type='tls-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='entries.c' language='LANG_C11'>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='95e97e5e' const='yes' id='2448a865'/>
    <pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d'/>
    <qualified-type-def type-id='3ff5601b' const='yes' id='922df12b'/>
    <pointer-type-def type-id='922df12b' size-in-bits='64' id='1f526493'/>
    <qualified-type-def type-id='9da381c4' const='yes' id='f07b7694'/>
    <pointer-type-def type-id='f07b7694' size-in-bits='64' id='505bed1a'/>
    <qualified-type-def type-id='dbba5932' const='yes' id='07bcc202'/>
    <pointer-type-def type-id='07bcc202' size-in-bits='64' id='5625a4f8'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <pointer-type-def type-id='dbba5932' size-in-bits='64' id='b739bb73'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='papitrace_f_region_begin_' mangled-name='papitrace_f_region_begin_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_region_begin_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_region_begin_' mangled-name='papitrace_region_begin_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_begin_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_region_define_' mangled-name='papitrace_f_region_define_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_region_define_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='file'/>
      <parameter type-id='6d60f45d' name='line'/>
      <parameter type-id='b739bb73' name='region'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='file_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_region_define_' mangled-name='papitrace_region_define_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_define_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='file'/>
      <parameter type-id='6d60f45d' name='line'/>
      <parameter type-id='b739bb73' name='region'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='file_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_region_enter_' mangled-name='papitrace_f_region_enter_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_region_enter_'>
      <parameter type-id='5625a4f8' name='region'/>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_region_enter_' mangled-name='papitrace_region_enter_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_enter_'>
      <parameter type-id='5625a4f8' name='region'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_region_leave_' mangled-name='papitrace_f_region_leave_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_region_leave_'>
      <parameter type-id='5625a4f8' name='region'/>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_region_leave_' mangled-name='papitrace_region_leave_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_leave_'>
      <parameter type-id='5625a4f8' name='region'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_strerror_' mangled-name='papitrace_f_strerror_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_strerror_'>
      <parameter type-id='6d60f45d' name='code'/>
      <parameter type-id='26a90f95' name='message'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='message_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_strerror_' mangled-name='papitrace_strerror_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_strerror_'>
      <parameter type-id='6d60f45d' name='code'/>
      <parameter type-id='26a90f95' name='message'/>
      <parameter type-id='b59d7dce' name='message_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_region_set_role_' mangled-name='papitrace_f_region_set_role_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_region_set_role_'>
      <parameter type-id='5625a4f8' name='region'/>
      <parameter type-id='6d60f45d' name='role'/>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_region_set_role_' mangled-name='papitrace_region_set_role_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_set_role_'>
      <parameter type-id='5625a4f8' name='region'/>
      <parameter type-id='6d60f45d' name='role'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_rewind_end_' mangled-name='papitrace_f_rewind_end_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_rewind_end_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='6d60f45d' name='keep'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_rewind_end_' mangled-name='papitrace_rewind_end_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_rewind_end_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='6d60f45d' name='keep'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_metric_int64_' mangled-name='papitrace_f_metric_int64_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_metric_int64_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='unit'/>
      <parameter type-id='505bed1a' name='value'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='unit_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_metric_int64_' mangled-name='papitrace_metric_int64_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_metric_int64_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='unit'/>
      <parameter type-id='505bed1a' name='value'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='unit_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_metric_int_' mangled-name='papitrace_f_metric_int_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_metric_int_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='unit'/>
      <parameter type-id='1f526493' name='value'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='unit_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_metric_int_' mangled-name='papitrace_metric_int_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_metric_int_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='unit'/>
      <parameter type-id='1f526493' name='value'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='unit_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_metric_double_' mangled-name='papitrace_f_metric_double_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_metric_double_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='unit'/>
      <parameter type-id='a6370261' name='value'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='unit_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_metric_double_' mangled-name='papitrace_metric_double_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_metric_double_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='unit'/>
      <parameter type-id='a6370261' name='value'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='unit_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_parameter_int64_' mangled-name='papitrace_f_parameter_int64_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_parameter_int64_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='505bed1a' name='value'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_parameter_int64_' mangled-name='papitrace_parameter_int64_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_parameter_int64_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='505bed1a' name='value'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_parameter_int_' mangled-name='papitrace_f_parameter_int_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_parameter_int_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='1f526493' name='value'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_parameter_int_' mangled-name='papitrace_parameter_int_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_parameter_int_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='1f526493' name='value'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_parameter_string_' mangled-name='papitrace_f_parameter_string_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_parameter_string_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='value'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='value_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_parameter_string_' mangled-name='papitrace_parameter_string_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_parameter_string_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='value'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='value_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_set_' mangled-name='papitrace_f_set_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_set_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='value'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='value_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_set_' mangled-name='papitrace_set_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_set_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='value'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='value_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_region_end_' mangled-name='papitrace_f_region_end_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_region_end_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_region_end_' mangled-name='papitrace_region_end_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_end_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_region_sample_' mangled-name='papitrace_f_region_sample_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_region_sample_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_region_sample_' mangled-name='papitrace_region_sample_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_sample_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_rewind_begin_' mangled-name='papitrace_f_rewind_begin_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_rewind_begin_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='7292109c' name='status'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_rewind_begin_' mangled-name='papitrace_rewind_begin_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_rewind_begin_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_recording_enable_' mangled-name='papitrace_f_recording_enable_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_recording_enable_'>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_recording_enable_' mangled-name='papitrace_recording_enable_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_recording_enable_'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_recording_disable_' mangled-name='papitrace_f_recording_disable_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_recording_disable_'>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_recording_disable_' mangled-name='papitrace_recording_disable_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_recording_disable_'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_recording_enabled_' mangled-name='papitrace_f_recording_enabled_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_recording_enabled_'>
      <parameter type-id='7292109c' name='answer'/>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_recording_enabled_' mangled-name='papitrace_recording_enabled_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_recording_enabled_'>
      <parameter type-id='7292109c' name='answer'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_init_' mangled-name='papitrace_f_init_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_init_'>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_init_' mangled-name='papitrace_init_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_init_'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_finalize_' mangled-name='papitrace_f_finalize_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_finalize_'>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_finalize_' mangled-name='papitrace_finalize_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_finalize_'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_is_initialized_' mangled-name='papitrace_f_is_initialized_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_is_initialized_'>
      <parameter type-id='7292109c' name='answer'/>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_is_initialized_' mangled-name='papitrace_is_initialized_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_is_initialized_'>
      <parameter type-id='7292109c' name='answer'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_f_is_finalized_' mangled-name='papitrace_f_is_finalized_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_f_is_finalized_'>
      <parameter type-id='7292109c' name='answer'/>
      <parameter type-id='7292109c' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_is_finalized_' mangled-name='papitrace_is_finalized_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_is_finalized_'>
      <parameter type-id='7292109c' name='answer'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='scorep.c' language='LANG_C11'>
    <function-decl name='papitrace_s_init_' mangled-name='papitrace_s_init_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_s_init_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='6d60f45d' name='type'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_s_enter_' mangled-name='papitrace_s_enter_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_s_enter_'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_s_begin_' mangled-name='papitrace_s_begin_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_s_begin_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='6d60f45d' name='type'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_s_end_' mangled-name='papitrace_s_end_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_s_end_'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_s_point_' mangled-name='papitrace_s_point_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_s_point_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_s_check_' mangled-name='papitrace_s_check_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_s_check_'>
      <parameter type-id='6d60f45d' name='discards'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_s_metric_' mangled-name='papitrace_s_metric_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_s_metric_'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='unit'/>
      <parameter type-id='b59d7dce' name='name_length'/>
      <parameter type-id='b59d7dce' name='unit_length'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_s_int64_' mangled-name='papitrace_s_int64_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_s_int64_'>
      <parameter type-id='505bed1a' name='value'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='papitrace_s_double_' mangled-name='papitrace_s_double_' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_s_double_'>
      <parameter type-id='a6370261' name='value'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='hooks.c' language='LANG_C11'>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <function-decl name='__cyg_profile_func_enter' mangled-name='__cyg_profile_func_enter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='__cyg_profile_func_enter'>
      <parameter type-id='eaa32e2f' name='function'/>
      <parameter type-id='eaa32e2f' name='caller'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='__cyg_profile_func_exit' mangled-name='__cyg_profile_func_exit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='__cyg_profile_func_exit'>
      <parameter type-id='eaa32e2f' name='function'/>
      <parameter type-id='eaa32e2f' name='caller'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='tool.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='512' id='59daf3ef'>
      <subrange length='64' type-id='f0981eeb' id='b10be967'/>
    </array-type-def>
    <class-decl name='memory_space' size-in-bits='512' is-struct='yes' visibility='default' id='20b471e7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='59daf3ef' visibility='default'/>
      </data-member>
    </class-decl>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <function-decl name='kokkosp_init_library' mangled-name='kokkosp_init_library' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_init_library'>
      <parameter type-id='95e97e5e' name='place'/>
      <parameter type-id='9c313c2d' name='version'/>
      <parameter type-id='8f92235e' name='device_count'/>
      <parameter type-id='eaa32e2f' name='devices'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_begin_parallel_for' mangled-name='kokkosp_begin_parallel_for' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_begin_parallel_for'>
      <parameter type-id='80f4b756' name='label'/>
      <parameter type-id='8f92235e' name='device'/>
      <parameter type-id='5d6479ae' name='kernel'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_end_parallel_for' mangled-name='kokkosp_end_parallel_for' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_end_parallel_for'>
      <parameter type-id='9c313c2d' name='kernel'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_begin_fence' mangled-name='kokkosp_begin_fence' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_begin_fence'>
      <parameter type-id='80f4b756' name='label'/>
      <parameter type-id='8f92235e' name='device'/>
      <parameter type-id='5d6479ae' name='fence'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_push_profile_region' mangled-name='kokkosp_push_profile_region' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_push_profile_region'>
      <parameter type-id='80f4b756' name='label'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_pop_profile_region' mangled-name='kokkosp_pop_profile_region' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_pop_profile_region'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_create_profile_section' mangled-name='kokkosp_create_profile_section' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_create_profile_section'>
      <parameter type-id='80f4b756' name='label'/>
      <parameter type-id='90421557' name='section'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_start_profile_section' mangled-name='kokkosp_start_profile_section' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_start_profile_section'>
      <parameter type-id='8f92235e' name='section'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_stop_profile_section' mangled-name='kokkosp_stop_profile_section' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_stop_profile_section'>
      <parameter type-id='8f92235e' name='section'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_profile_event' mangled-name='kokkosp_profile_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_profile_event'>
      <parameter type-id='80f4b756' name='label'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='kokkosp_begin_deep_copy' mangled-name='kokkosp_begin_deep_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='kokkosp_begin_deep_copy'>
      <parameter type-id='20b471e7' name='to'/>
      <parameter type-id='80f4b756' name='to_label'/>
      <parameter type-id='eaa32e2f' name='to_address'/>
      <parameter type-id='20b471e7' name='from'/>
      <parameter type-id='80f4b756' name='from_label'/>
      <parameter type-id='eaa32e2f' name='from_address'/>
      <parameter type-id='9c313c2d' name='bytes'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='binder.c' language='LANG_C11'>
    <function-decl name='papitrace_attach_mpi' mangled-name='papitrace_attach_mpi' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_attach_mpi'>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='injection.c' language='LANG_C11'>
    <typedef-decl name='nvtx_get_export' type-id='1fba0dbc' id='ad74445a'/>
    <pointer-type-def type-id='ad74445a' size-in-bits='64' id='e7c08b91'/>
    <function-decl name='InitializeInjectionNvtx2' mangled-name='InitializeInjectionNvtx2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='InitializeInjectionNvtx2'>
      <parameter type-id='e7c08b91' name='get_export'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='1fba0dbc'>
      <parameter type-id='8f92235e'/>
      <return type-id='eaa32e2f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='tool.c' language='LANG_C11'>
    <class-decl name='ompt_tool' size-in-bits='192' is-struct='yes' visibility='default' id='ff1c99e8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='initialize' type-id='4c31e4d4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='finalize' type-id='e0aa5f51' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='tool_data' type-id='660020ed' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='ompt_function' type-id='ee076206' id='24675a41'/>
    <typedef-decl name='ompt_lookup' type-id='eb4a69ac' id='e8587543'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <union-decl name='ompt_data' size-in-bits='64' visibility='default' id='660020ed'>
      <data-member access='public'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='pointer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </union-decl>
    <pointer-type-def type-id='53429662' size-in-bits='64' id='4c31e4d4'/>
    <pointer-type-def type-id='660020ed' size-in-bits='64' id='88c89924'/>
    <pointer-type-def type-id='24675a41' size-in-bits='64' id='15dee250'/>
    <pointer-type-def type-id='e8587543' size-in-bits='64' id='3132cd96'/>
    <pointer-type-def type-id='ff1c99e8' size-in-bits='64' id='f8f8172e'/>
    <pointer-type-def type-id='34165215' size-in-bits='64' id='e0aa5f51'/>
    <function-decl name='ompt_start_tool' mangled-name='ompt_start_tool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='ompt_start_tool'>
      <parameter type-id='f0981eec' name='version'/>
      <parameter type-id='80f4b756' name='runtime'/>
      <return type-id='f8f8172e'/>
    </function-decl>
    <function-type size-in-bits='64' id='53429662'>
      <parameter type-id='3132cd96'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='88c89924'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='eb4a69ac'>
      <parameter type-id='80f4b756'/>
      <return type-id='15dee250'/>
    </function-type>
    <function-type size-in-bits='64' id='34165215'>
      <parameter type-id='88c89924'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ee076206'>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='annotations.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='papitrace_region' type-id='8f92235e' id='dbba5932'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='papitrace_region_set_role' mangled-name='papitrace_region_set_role' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_set_role'>
      <parameter type-id='dbba5932' name='region'/>
      <parameter type-id='95e97e5e' name='role'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_region_sample' mangled-name='papitrace_region_sample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_sample'>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_metric_int' mangled-name='papitrace_metric_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_metric_int'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='unit'/>
      <parameter type-id='9da381c4' name='value'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_metric_double' mangled-name='papitrace_metric_double' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_metric_double'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='unit'/>
      <parameter type-id='a0eb0f08' name='value'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_parameter_int' mangled-name='papitrace_parameter_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_parameter_int'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='9da381c4' name='value'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_parameter_string' mangled-name='papitrace_parameter_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_parameter_string'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='value'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='binding.c' language='LANG_C11'>
    <function-decl name='papitrace_function_define' mangled-name='papitrace_function_define' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_function_define'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='file'/>
      <parameter type-id='95e97e5e' name='line'/>
      <return type-id='dbba5932'/>
    </function-decl>
    <function-decl name='papitrace_region_leave_overlapping' mangled-name='papitrace_region_leave_overlapping' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_leave_overlapping'>
      <parameter type-id='dbba5932' name='region'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_thread_name' mangled-name='papitrace_thread_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_thread_name'>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_join_family' mangled-name='papitrace_join_family' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_join_family'>
      <parameter type-id='80f4b756' name='default_folder'/>
      <parameter type-id='95e97e5e' name='is_worker'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='control.c' language='LANG_C11'>
    <function-decl name='papitrace_init' mangled-name='papitrace_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_init'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_finalize' mangled-name='papitrace_finalize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_finalize'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_is_initialized' mangled-name='papitrace_is_initialized' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_is_initialized'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_is_finalized' mangled-name='papitrace_is_finalized' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_is_finalized'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_set' mangled-name='papitrace_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_set'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='value'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_recording_enable' mangled-name='papitrace_recording_enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_recording_enable'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_recording_disable' mangled-name='papitrace_recording_disable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_recording_disable'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_recording_enabled' mangled-name='papitrace_recording_enabled' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_recording_enabled'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_strerror' mangled-name='papitrace_strerror' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_strerror'>
      <parameter type-id='95e97e5e' name='code'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='regions.c' language='LANG_C11'>
    <function-decl name='papitrace_region_begin' mangled-name='papitrace_region_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_begin'>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_region_end' mangled-name='papitrace_region_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_end'>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_region_define' mangled-name='papitrace_region_define' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_define'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='file'/>
      <parameter type-id='95e97e5e' name='line'/>
      <return type-id='dbba5932'/>
    </function-decl>
    <function-decl name='papitrace_region_enter' mangled-name='papitrace_region_enter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_enter'>
      <parameter type-id='dbba5932' name='region'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_region_leave' mangled-name='papitrace_region_leave' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_region_leave'>
      <parameter type-id='dbba5932' name='region'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='rewind.c' language='LANG_C11'>
    <function-decl name='papitrace_rewind_begin' mangled-name='papitrace_rewind_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_rewind_begin'>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='papitrace_rewind_end' mangled-name='papitrace_rewind_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='papitrace_rewind_end'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='95e97e5e' name='keep'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='modules.c' language='LANG_C11'>
    <function-decl name='dlclose' mangled-name='dlclose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='dlclose'>
      <parameter type-id='eaa32e2f' name='handle'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
