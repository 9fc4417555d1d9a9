<abi-corpus version='2.1'>
  <elf-function-symbols>
    <elf-symbol name='medvox_abi_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_aggregate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_argmax' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_case_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_case_from_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_case_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_case_table' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_case_to_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_compare' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_compare_lesions' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_components' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_context_device_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_context_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_context_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_context_release_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_device_alloc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_device_copy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_device_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_device_locate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_device_order_streams' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_device_synchronize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_distance_transform' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_fill_holes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_gpu_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_extract' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_geometry' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_locations' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_new_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_sample' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_score' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_select' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_select_with' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_spatial_axes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_stitch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_subset' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_windows' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_grid_write_back' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_keep_largest' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_label_shapes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_label_stats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_morphological_hausdorff' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_overlaps' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_pad' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_remove_small' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_status_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_stitcher_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_stitcher_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_stitcher_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_stitcher_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_summary_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_summary_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_summary_from_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_summary_merge' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_summary_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_summary_table' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_summary_table_with' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_summary_to_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_surface_points' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_column' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_column_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_float64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_int64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_new_with_roles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_roles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_row_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_to_csv' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_table_to_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_text_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='medvox_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='stub.c' language='LANG_C99'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='4096' id='9b924fd5'>
      <subrange length='512' type-id='f0981eeb' id='c11630dd'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='medvox_aggregate_options' size-in-bits='128' is-struct='yes' visibility='default' id='1bcf109f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='statistic' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='skip_misses' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_call' size-in-bits='256' is-struct='yes' visibility='default' id='a64cee57'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='stream' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='progress' type-id='ff775fef' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='progress_data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_case_stats_options' size-in-bits='640' is-struct='yes' visibility='default' id='bfaa7426'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='percentiles' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='percentile_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ignore' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='has_ignore' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='nan' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='components' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='connectivity' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='keep_first_axis' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='histogram_bins' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='histogram_ranges' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='histogram_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_clean_up_options' size-in-bits='256' is-struct='yes' visibility='default' id='a5984e41'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='connectivity' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='labels' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='label_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_column' size-in-bits='192' is-struct='yes' visibility='default' id='fd0c4a95'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='values' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kind' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_compare_options' size-in-bits='1344' is-struct='yes' visibility='default' id='0dbc08ef'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='convention' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='surface' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pooling' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='percentile_rule' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='metric' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='empty' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='empty_value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='labels' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='label_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='region_sizes' type-id='ee21e71c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='region_names' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='region_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='percentiles' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='percentile_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='tolerances' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='tolerance_labels' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='tolerance_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='ignore' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='has_ignore' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1056'>
        <var-decl name='channels' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='batch' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1120'>
        <var-decl name='spacing_per_item' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='both_empty' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1184'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='ignore_labels' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='ignore_label_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_components_options' size-in-bits='256' is-struct='yes' visibility='default' id='9be5c6ea'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='connectivity' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='background' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='has_ignore' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ignore' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_context_options' size-in-bits='256' is-struct='yes' visibility='default' id='f3cf88d7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='device_id' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='threads' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='max_device_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_distance_transform_options' size-in-bits='256' is-struct='yes' visibility='default' id='14c1152a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='metric' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='to_mask' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='has_label' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='label' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_dtype' size-in-bits='32' is-struct='yes' visibility='default' id='91e2e511'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='code' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8'>
        <var-decl name='bits' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='lanes' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_error' size-in-bits='4096' is-struct='yes' visibility='default' id='4804c717'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='message' type-id='9b924fd5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_extract_options' size-in-bits='768' is-struct='yes' visibility='default' id='1bbfbd39'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pad' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='has_first' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='first' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fill' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='fill_integer' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='convert' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='clip' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='clip_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='subtract' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='subtract_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='divide' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='divide_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_grid_options' size-in-bits='512' is-struct='yes' visibility='default' id='7081f4a2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='border' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='stride' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='overlap_fraction' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='overlap_voxels' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='offset' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='max_offset' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='seed' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_label_shapes_options' size-in-bits='576' is-struct='yes' visibility='default' id='fd58a4a3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='labels' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='label_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='region_sizes' type-id='ee21e71c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='region_names' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='region_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='components' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='connectivity' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='diameter' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='has_slice_axis' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='slice_axis' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_label_stats_options' size-in-bits='640' is-struct='yes' visibility='default' id='c4e263da'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='percentiles' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='percentile_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ignore' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='has_ignore' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='nan' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='labels' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='label_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='region_sizes' type-id='ee21e71c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='region_names' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='region_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_lesion_options' size-in-bits='384' is-struct='yes' visibility='default' id='53a075c0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='instances' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='connectivity' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='matching' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='score' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='threshold' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='has_threshold' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='dilation' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='min_volume' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_memory' size-in-bits='64' is-struct='yes' visibility='default' id='c335c0e0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='device_type' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='device_id' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_morphological_hausdorff_options' size-in-bits='256' is-struct='yes' visibility='default' id='c670491d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='percent' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='has_label' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='label' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_overlaps_options' size-in-bits='192' is-struct='yes' visibility='default' id='e6d9390a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ignore' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ignore_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_pad_options' size-in-bits='256' is-struct='yes' visibility='default' id='78e5a435'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pad' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fill' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fill_integer' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_sample_options' size-in-bits='320' is-struct='yes' visibility='default' id='bd216490'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='weights' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='weight_labels' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='weight_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='seed' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_score_options' size-in-bits='256' is-struct='yes' visibility='default' id='7474f592'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='score' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='pad' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fill' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fill_integer' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_select_options' size-in-bits='512' is-struct='yes' visibility='default' id='09b506f6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='has_below' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='has_above' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='below' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='above' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='order' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='has_count' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='fill_up' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='seed' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_stitch_options' size-in-bits='384' is-struct='yes' visibility='default' id='57e1a4a7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='blend' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='has_first' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='first' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='sigma' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='fill' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='fill_integer' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_stitcher_options' size-in-bits='320' is-struct='yes' visibility='default' id='953168cc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='blend' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='output' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='sigma' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fill' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='fill_integer' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_tensor' size-in-bits='384' is-struct='yes' visibility='default' id='53c754ee'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device' type-id='c335c0e0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ndim' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='dtype' type-id='91e2e511' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shape' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='strides' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='byte_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_windows_options' size-in-bits='192' is-struct='yes' visibility='default' id='885191f1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='convention' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='overlap' type-id='a6370261' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='medvox_write_back_options' size-in-bits='192' is-struct='yes' visibility='default' id='6ea82e55'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='has_first' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='first' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint16_t' type-id='f0981eec' id='253c2d2a'/>
    <typedef-decl name='__uint32_t' type-id='f0981eed' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='medvox_progress' type-id='4aacc700' id='ff775fef'/>
    <typedef-decl name='medvox_status' type-id='3ff5601b' id='5efcc14e'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <pointer-type-def type-id='26a90f95' size-in-bits='64' id='9b23c9ad'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <pointer-type-def type-id='13956559' size-in-bits='64' id='472eb409'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <pointer-type-def type-id='a6370261' size-in-bits='64' id='f3989c11'/>
    <qualified-type-def type-id='3ff5601b' const='yes' id='922df12b'/>
    <pointer-type-def type-id='922df12b' size-in-bits='64' id='1f526493'/>
    <qualified-type-def type-id='9da381c4' const='yes' id='f07b7694'/>
    <pointer-type-def type-id='f07b7694' size-in-bits='64' id='505bed1a'/>
    <pointer-type-def type-id='505bed1a' size-in-bits='64' id='b0b66290'/>
    <qualified-type-def type-id='1bcf109f' const='yes' id='ad7bbbae'/>
    <pointer-type-def type-id='ad7bbbae' size-in-bits='64' id='9dc830cc'/>
    <qualified-type-def type-id='a64cee57' const='yes' id='7d8cadf4'/>
    <pointer-type-def type-id='7d8cadf4' size-in-bits='64' id='8275b47a'/>
    <qualified-type-def type-id='ad14a0cb' const='yes' id='868a7d88'/>
    <pointer-type-def type-id='868a7d88' size-in-bits='64' id='6e03c606'/>
    <qualified-type-def type-id='bfaa7426' const='yes' id='fb992421'/>
    <pointer-type-def type-id='fb992421' size-in-bits='64' id='1d13bd51'/>
    <qualified-type-def type-id='a5984e41' const='yes' id='868a9672'/>
    <pointer-type-def type-id='868a9672' size-in-bits='64' id='242aac88'/>
    <qualified-type-def type-id='fd0c4a95' const='yes' id='9bf87466'/>
    <pointer-type-def type-id='9bf87466' size-in-bits='64' id='d41f13a4'/>
    <qualified-type-def type-id='0dbc08ef' const='yes' id='6ca0abfa'/>
    <pointer-type-def type-id='6ca0abfa' size-in-bits='64' id='d0ee7870'/>
    <qualified-type-def type-id='9be5c6ea' const='yes' id='dc9d52bd'/>
    <pointer-type-def type-id='dc9d52bd' size-in-bits='64' id='e2a903b5'/>
    <qualified-type-def type-id='02ff068e' const='yes' id='150c0757'/>
    <pointer-type-def type-id='150c0757' size-in-bits='64' id='9eefc9c7'/>
    <qualified-type-def type-id='f3cf88d7' const='yes' id='4cf6c726'/>
    <pointer-type-def type-id='4cf6c726' size-in-bits='64' id='347b57e4'/>
    <qualified-type-def type-id='14c1152a' const='yes' id='38baa631'/>
    <pointer-type-def type-id='38baa631' size-in-bits='64' id='68d37c81'/>
    <qualified-type-def type-id='1bbfbd39' const='yes' id='97bedf70'/>
    <pointer-type-def type-id='97bedf70' size-in-bits='64' id='3b799aae'/>
    <qualified-type-def type-id='8d0249eb' const='yes' id='3cf55eb4'/>
    <pointer-type-def type-id='3cf55eb4' size-in-bits='64' id='9443f2ba'/>
    <qualified-type-def type-id='7081f4a2' const='yes' id='a00bd009'/>
    <pointer-type-def type-id='a00bd009' size-in-bits='64' id='1598a719'/>
    <qualified-type-def type-id='fd58a4a3' const='yes' id='f592360c'/>
    <pointer-type-def type-id='f592360c' size-in-bits='64' id='bb2b3dd2'/>
    <qualified-type-def type-id='c4e263da' const='yes' id='45f3fa3b'/>
    <pointer-type-def type-id='45f3fa3b' size-in-bits='64' id='3012a8c3'/>
    <qualified-type-def type-id='53a075c0' const='yes' id='de80225b'/>
    <pointer-type-def type-id='de80225b' size-in-bits='64' id='b4b637e3'/>
    <qualified-type-def type-id='c670491d' const='yes' id='08210788'/>
    <pointer-type-def type-id='08210788' size-in-bits='64' id='6dff0406'/>
    <qualified-type-def type-id='e6d9390a' const='yes' id='b4b9e7c1'/>
    <pointer-type-def type-id='b4b9e7c1' size-in-bits='64' id='6ba816f1'/>
    <qualified-type-def type-id='78e5a435' const='yes' id='121078cc'/>
    <pointer-type-def type-id='121078cc' size-in-bits='64' id='55ee5212'/>
    <qualified-type-def type-id='bd216490' const='yes' id='0925f927'/>
    <pointer-type-def type-id='0925f927' size-in-bits='64' id='73c70f77'/>
    <qualified-type-def type-id='7474f592' const='yes' id='fa75cda7'/>
    <pointer-type-def type-id='fa75cda7' size-in-bits='64' id='d47294f7'/>
    <qualified-type-def type-id='09b506f6' const='yes' id='5685fd31'/>
    <pointer-type-def type-id='5685fd31' size-in-bits='64' id='4fed7181'/>
    <qualified-type-def type-id='57e1a4a7' const='yes' id='80fc5428'/>
    <pointer-type-def type-id='80fc5428' size-in-bits='64' id='0f383f26'/>
    <qualified-type-def type-id='953168cc' const='yes' id='71af2bd7'/>
    <pointer-type-def type-id='71af2bd7' size-in-bits='64' id='f3c23f47'/>
    <qualified-type-def type-id='938c6b41' const='yes' id='e505907c'/>
    <pointer-type-def type-id='e505907c' size-in-bits='64' id='ddc23762'/>
    <qualified-type-def type-id='b57f3279' const='yes' id='0dfc8be8'/>
    <pointer-type-def type-id='0dfc8be8' size-in-bits='64' id='c6900266'/>
    <qualified-type-def type-id='c6900266' const='yes' id='c35afe99'/>
    <pointer-type-def type-id='c35afe99' size-in-bits='64' id='3b3ef3c9'/>
    <qualified-type-def type-id='53c754ee' const='yes' id='4990e42d'/>
    <pointer-type-def type-id='4990e42d' size-in-bits='64' id='d616f705'/>
    <qualified-type-def type-id='885191f1' const='yes' id='6981ce74'/>
    <pointer-type-def type-id='6981ce74' size-in-bits='64' id='7557ddfa'/>
    <qualified-type-def type-id='6ea82e55' const='yes' id='a65235fe'/>
    <pointer-type-def type-id='a65235fe' size-in-bits='64' id='a76abcbc'/>
    <qualified-type-def type-id='b59d7dce' const='yes' id='d0fa5dde'/>
    <pointer-type-def type-id='d0fa5dde' size-in-bits='64' id='ee21e71c'/>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='3ff5601b' size-in-bits='64' id='4aafb922'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <pointer-type-def type-id='ad14a0cb' size-in-bits='64' id='c4c1ef7b'/>
    <pointer-type-def type-id='c4c1ef7b' size-in-bits='64' id='0e4bbc83'/>
    <pointer-type-def type-id='fd0c4a95' size-in-bits='64' id='f9d4af95'/>
    <pointer-type-def type-id='02ff068e' size-in-bits='64' id='5e3bda34'/>
    <pointer-type-def type-id='5e3bda34' size-in-bits='64' id='76385d3a'/>
    <pointer-type-def type-id='4804c717' size-in-bits='64' id='7265238f'/>
    <pointer-type-def type-id='8d0249eb' size-in-bits='64' id='b80e12cb'/>
    <pointer-type-def type-id='b80e12cb' size-in-bits='64' id='9f27b833'/>
    <pointer-type-def type-id='c335c0e0' size-in-bits='64' id='3299e546'/>
    <pointer-type-def type-id='450bc6a9' size-in-bits='64' id='e3431801'/>
    <pointer-type-def type-id='e3431801' size-in-bits='64' id='ed9f0bb1'/>
    <pointer-type-def type-id='938c6b41' size-in-bits='64' id='c9bd8e39'/>
    <pointer-type-def type-id='c9bd8e39' size-in-bits='64' id='a866a7e9'/>
    <pointer-type-def type-id='b57f3279' size-in-bits='64' id='7c1034d1'/>
    <pointer-type-def type-id='7c1034d1' size-in-bits='64' id='48836721'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='662663be' size-in-bits='64' id='4aacc700'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='medvox_case' is-struct='yes' visibility='default' is-declaration-only='yes' id='ad14a0cb'/>
    <class-decl name='medvox_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='02ff068e'/>
    <class-decl name='medvox_grid' is-struct='yes' visibility='default' is-declaration-only='yes' id='8d0249eb'/>
    <class-decl name='medvox_stitcher' is-struct='yes' visibility='default' is-declaration-only='yes' id='450bc6a9'/>
    <class-decl name='medvox_summary' is-struct='yes' visibility='default' is-declaration-only='yes' id='938c6b41'/>
    <class-decl name='medvox_table' is-struct='yes' visibility='default' is-declaration-only='yes' id='b57f3279'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='medvox_abi_version' mangled-name='medvox_abi_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_abi_version'>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='medvox_version' mangled-name='medvox_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_version'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='medvox_gpu_count' mangled-name='medvox_gpu_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_gpu_count'>
      <return type-id='3ff5601b'/>
    </function-decl>
    <function-decl name='medvox_context_new' mangled-name='medvox_context_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_context_new'>
      <parameter type-id='347b57e4' name='options'/>
      <parameter type-id='76385d3a' name='context'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_context_free' mangled-name='medvox_context_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_context_free'>
      <parameter type-id='5e3bda34' name='context'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='medvox_context_device_bytes' mangled-name='medvox_context_device_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_context_device_bytes'>
      <parameter type-id='9eefc9c7' name='context'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='medvox_context_release_memory' mangled-name='medvox_context_release_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_context_release_memory'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_device_alloc' mangled-name='medvox_device_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_device_alloc'>
      <parameter type-id='3ff5601b' name='device_id'/>
      <parameter type-id='b59d7dce' name='bytes'/>
      <parameter type-id='63e171df' name='pointer'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_device_free' mangled-name='medvox_device_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_device_free'>
      <parameter type-id='eaa32e2f' name='pointer'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_device_copy' mangled-name='medvox_device_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_device_copy'>
      <parameter type-id='eaa32e2f' name='destination'/>
      <parameter type-id='eaa32e2f' name='source'/>
      <parameter type-id='b59d7dce' name='bytes'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_device_locate' mangled-name='medvox_device_locate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_device_locate'>
      <parameter type-id='eaa32e2f' name='pointer'/>
      <parameter type-id='3299e546' name='place'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_device_synchronize' mangled-name='medvox_device_synchronize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_device_synchronize'>
      <parameter type-id='3ff5601b' name='device_id'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_device_order_streams' mangled-name='medvox_device_order_streams' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_device_order_streams'>
      <parameter type-id='3ff5601b' name='device_id'/>
      <parameter type-id='eaa32e2f' name='earlier'/>
      <parameter type-id='eaa32e2f' name='later'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_compare' mangled-name='medvox_compare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_compare'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='pred'/>
      <parameter type-id='d616f705' name='reference'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='a6370261' name='spacing'/>
      <parameter type-id='d0ee7870' name='options'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_surface_points' mangled-name='medvox_surface_points' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_surface_points'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='pred'/>
      <parameter type-id='d616f705' name='reference'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='a6370261' name='spacing'/>
      <parameter type-id='d0ee7870' name='options'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_aggregate' mangled-name='medvox_aggregate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_aggregate'>
      <parameter type-id='3b3ef3c9' name='tables'/>
      <parameter type-id='b59d7dce' name='table_count'/>
      <parameter type-id='9dc830cc' name='options'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_compare_lesions' mangled-name='medvox_compare_lesions' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_compare_lesions'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='pred'/>
      <parameter type-id='d616f705' name='reference'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='a6370261' name='spacing'/>
      <parameter type-id='b4b637e3' name='options'/>
      <parameter type-id='d0ee7870' name='scoring'/>
      <parameter type-id='48836721' name='lesions'/>
      <parameter type-id='48836721' name='scores'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_morphological_hausdorff' mangled-name='medvox_morphological_hausdorff' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_morphological_hausdorff'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='a'/>
      <parameter type-id='d616f705' name='b'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='6dff0406' name='options'/>
      <parameter type-id='d616f705' name='map'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_overlaps' mangled-name='medvox_overlaps' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_overlaps'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='pred'/>
      <parameter type-id='d616f705' name='reference'/>
      <parameter type-id='6ba816f1' name='options'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_distance_transform' mangled-name='medvox_distance_transform' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_distance_transform'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='labels'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='a6370261' name='spacing'/>
      <parameter type-id='68d37c81' name='options'/>
      <parameter type-id='d616f705' name='out'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_keep_largest' mangled-name='medvox_keep_largest' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_keep_largest'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='segmentation'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='242aac88' name='options'/>
      <parameter type-id='d616f705' name='out'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_remove_small' mangled-name='medvox_remove_small' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_remove_small'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='segmentation'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='a6370261' name='spacing'/>
      <parameter type-id='a0eb0f08' name='min_volume'/>
      <parameter type-id='242aac88' name='options'/>
      <parameter type-id='d616f705' name='out'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_fill_holes' mangled-name='medvox_fill_holes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_fill_holes'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='segmentation'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='242aac88' name='options'/>
      <parameter type-id='d616f705' name='out'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_components' mangled-name='medvox_components' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_components'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='labels'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='a6370261' name='spacing'/>
      <parameter type-id='e2a903b5' name='options'/>
      <parameter type-id='d616f705' name='map'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_argmax' mangled-name='medvox_argmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_argmax'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='logits'/>
      <parameter type-id='d616f705' name='labels'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_new' mangled-name='medvox_grid_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_new'>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='505bed1a' name='shape'/>
      <parameter type-id='505bed1a' name='patch'/>
      <parameter type-id='1598a719' name='options'/>
      <parameter type-id='9f27b833' name='grid'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_new_at' mangled-name='medvox_grid_new_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_new_at'>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='505bed1a' name='shape'/>
      <parameter type-id='505bed1a' name='patch'/>
      <parameter type-id='505bed1a' name='locations'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='9f27b833' name='grid'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_subset' mangled-name='medvox_grid_subset' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_subset'>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='505bed1a' name='indices'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='9f27b833' name='subset'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_select' mangled-name='medvox_grid_select' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_select'>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='a6370261' name='scores'/>
      <parameter type-id='b59d7dce' name='score_count'/>
      <parameter type-id='4fed7181' name='options'/>
      <parameter type-id='9f27b833' name='selected'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_select_with' mangled-name='medvox_grid_select_with' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_select_with'>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='a6370261' name='scores'/>
      <parameter type-id='b59d7dce' name='score_count'/>
      <parameter type-id='4fed7181' name='options'/>
      <parameter type-id='9f27b833' name='selected'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_free' mangled-name='medvox_grid_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_free'>
      <parameter type-id='b80e12cb' name='grid'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='medvox_grid_count' mangled-name='medvox_grid_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_count'>
      <parameter type-id='9443f2ba' name='grid'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='medvox_grid_spatial_axes' mangled-name='medvox_grid_spatial_axes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_spatial_axes'>
      <parameter type-id='9443f2ba' name='grid'/>
      <return type-id='3ff5601b'/>
    </function-decl>
    <function-decl name='medvox_grid_geometry' mangled-name='medvox_grid_geometry' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_geometry'>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='cb785ebf' name='shape'/>
      <parameter type-id='cb785ebf' name='patch'/>
      <parameter type-id='cb785ebf' name='stride'/>
      <parameter type-id='cb785ebf' name='offset'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_locations' mangled-name='medvox_grid_locations' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_locations'>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='b59d7dce' name='first'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='cb785ebf' name='locations'/>
      <parameter type-id='cb785ebf' name='valid'/>
      <parameter type-id='cb785ebf' name='indices'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_pad' mangled-name='medvox_pad' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_pad'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='image'/>
      <parameter type-id='505bed1a' name='before'/>
      <parameter type-id='55ee5212' name='options'/>
      <parameter type-id='d616f705' name='out'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_extract' mangled-name='medvox_grid_extract' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_extract'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='d616f705' name='image'/>
      <parameter type-id='3b799aae' name='options'/>
      <parameter type-id='d616f705' name='patches'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_score' mangled-name='medvox_grid_score' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_score'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='d616f705' name='image'/>
      <parameter type-id='d47294f7' name='options'/>
      <parameter type-id='7408d286' name='scores'/>
      <parameter type-id='b59d7dce' name='score_count'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_stitch' mangled-name='medvox_grid_stitch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_stitch'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='d616f705' name='patches'/>
      <parameter type-id='0f383f26' name='options'/>
      <parameter type-id='d616f705' name='out'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_write_back' mangled-name='medvox_grid_write_back' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_write_back'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='d616f705' name='patches'/>
      <parameter type-id='a76abcbc' name='options'/>
      <parameter type-id='d616f705' name='image'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_grid_sample' mangled-name='medvox_grid_sample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_sample'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='labels'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='505bed1a' name='patch'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='73c70f77' name='options'/>
      <parameter type-id='cb785ebf' name='centres'/>
      <parameter type-id='9f27b833' name='grid'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_stitcher_new' mangled-name='medvox_stitcher_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_stitcher_new'>
      <parameter type-id='9443f2ba' name='grid'/>
      <parameter type-id='b59d7dce' name='channels'/>
      <parameter type-id='f3c23f47' name='options'/>
      <parameter type-id='ed9f0bb1' name='stitcher'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_stitcher_add' mangled-name='medvox_stitcher_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_stitcher_add'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='e3431801' name='stitcher'/>
      <parameter type-id='d616f705' name='patches'/>
      <parameter type-id='d616f705' name='out'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_stitcher_finish' mangled-name='medvox_stitcher_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_stitcher_finish'>
      <parameter type-id='e3431801' name='stitcher'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_stitcher_free' mangled-name='medvox_stitcher_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_stitcher_free'>
      <parameter type-id='e3431801' name='stitcher'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='medvox_grid_windows' mangled-name='medvox_grid_windows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_grid_windows'>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='505bed1a' name='shape'/>
      <parameter type-id='505bed1a' name='patch'/>
      <parameter type-id='7557ddfa' name='options'/>
      <parameter type-id='9f27b833' name='grid'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_case_stats' mangled-name='medvox_case_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_case_stats'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='image'/>
      <parameter type-id='d616f705' name='labels'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='a6370261' name='spacing'/>
      <parameter type-id='1d13bd51' name='options'/>
      <parameter type-id='0e4bbc83' name='result'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_case_free' mangled-name='medvox_case_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_case_free'>
      <parameter type-id='c4c1ef7b' name='stats'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='medvox_case_table' mangled-name='medvox_case_table' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_case_table'>
      <parameter type-id='6e03c606' name='stats'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_case_to_bytes' mangled-name='medvox_case_to_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_case_to_bytes'>
      <parameter type-id='6e03c606' name='stats'/>
      <parameter type-id='eaa32e2f' name='bytes'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <parameter type-id='78c01427' name='size'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_case_from_bytes' mangled-name='medvox_case_from_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_case_from_bytes'>
      <parameter type-id='eaa32e2f' name='bytes'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='0e4bbc83' name='result'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_label_stats' mangled-name='medvox_label_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_label_stats'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='image'/>
      <parameter type-id='d616f705' name='labels'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='a6370261' name='spacing'/>
      <parameter type-id='3012a8c3' name='options'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_label_shapes' mangled-name='medvox_label_shapes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_label_shapes'>
      <parameter type-id='9eefc9c7' name='context'/>
      <parameter type-id='d616f705' name='labels'/>
      <parameter type-id='3ff5601b' name='spatial_axes'/>
      <parameter type-id='a6370261' name='spacing'/>
      <parameter type-id='bb2b3dd2' name='options'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_summary_new' mangled-name='medvox_summary_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_summary_new'>
      <parameter type-id='a866a7e9' name='summary'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_summary_free' mangled-name='medvox_summary_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_summary_free'>
      <parameter type-id='c9bd8e39' name='summary'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='medvox_summary_add' mangled-name='medvox_summary_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_summary_add'>
      <parameter type-id='c9bd8e39' name='summary'/>
      <parameter type-id='6e03c606' name='stats'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_summary_merge' mangled-name='medvox_summary_merge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_summary_merge'>
      <parameter type-id='c9bd8e39' name='summary'/>
      <parameter type-id='ddc23762' name='other'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_summary_table' mangled-name='medvox_summary_table' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_summary_table'>
      <parameter type-id='ddc23762' name='summary'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_summary_table_with' mangled-name='medvox_summary_table_with' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_summary_table_with'>
      <parameter type-id='ddc23762' name='summary'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='8275b47a' name='call'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_summary_to_bytes' mangled-name='medvox_summary_to_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_summary_to_bytes'>
      <parameter type-id='ddc23762' name='summary'/>
      <parameter type-id='eaa32e2f' name='bytes'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <parameter type-id='78c01427' name='size'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_summary_from_bytes' mangled-name='medvox_summary_from_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_summary_from_bytes'>
      <parameter type-id='eaa32e2f' name='bytes'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='a866a7e9' name='summary'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_status_name' mangled-name='medvox_status_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_status_name'>
      <parameter type-id='5efcc14e' name='status'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='medvox_table_new' mangled-name='medvox_table_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_new'>
      <parameter type-id='d41f13a4' name='columns'/>
      <parameter type-id='b59d7dce' name='column_count'/>
      <parameter type-id='b59d7dce' name='rows'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_table_new_with_roles' mangled-name='medvox_table_new_with_roles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_new_with_roles'>
      <parameter type-id='d41f13a4' name='columns'/>
      <parameter type-id='1f526493' name='roles'/>
      <parameter type-id='b59d7dce' name='column_count'/>
      <parameter type-id='b59d7dce' name='rows'/>
      <parameter type-id='48836721' name='table'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_table_free' mangled-name='medvox_table_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_free'>
      <parameter type-id='7c1034d1' name='table'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='medvox_table_row_count' mangled-name='medvox_table_row_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_row_count'>
      <parameter type-id='c6900266' name='table'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='medvox_table_column_count' mangled-name='medvox_table_column_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_column_count'>
      <parameter type-id='c6900266' name='table'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='medvox_table_column' mangled-name='medvox_table_column' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_column'>
      <parameter type-id='c6900266' name='table'/>
      <parameter type-id='b59d7dce' name='index'/>
      <parameter type-id='f9d4af95' name='column'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_table_roles' mangled-name='medvox_table_roles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_roles'>
      <parameter type-id='c6900266' name='table'/>
      <parameter type-id='4aafb922' name='roles'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_table_int64' mangled-name='medvox_table_int64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_int64'>
      <parameter type-id='c6900266' name='table'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='b0b66290' name='values'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_table_float64' mangled-name='medvox_table_float64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_float64'>
      <parameter type-id='c6900266' name='table'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='f3989c11' name='values'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_table_text' mangled-name='medvox_table_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_text'>
      <parameter type-id='c6900266' name='table'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='472eb409' name='values'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_table_to_text' mangled-name='medvox_table_to_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_to_text'>
      <parameter type-id='c6900266' name='table'/>
      <parameter type-id='1f526493' name='numerals'/>
      <parameter type-id='b59d7dce' name='end_rows'/>
      <parameter type-id='b59d7dce' name='width'/>
      <parameter type-id='9b23c9ad' name='text'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_table_to_csv' mangled-name='medvox_table_to_csv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_table_to_csv'>
      <parameter type-id='c6900266' name='table'/>
      <parameter type-id='1f526493' name='numerals'/>
      <parameter type-id='9b23c9ad' name='text'/>
      <parameter type-id='7265238f' name='error'/>
      <return type-id='5efcc14e'/>
    </function-decl>
    <function-decl name='medvox_text_free' mangled-name='medvox_text_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='medvox_text_free'>
      <parameter type-id='26a90f95' name='text'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='662663be'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='3ff5601b'/>
    </function-type>
  </abi-instr>
</abi-corpus>
