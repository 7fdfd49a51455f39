output "known_argument" { value = terraform_data.a.input }
output "known_prefix" { value = resource.terraform_data.a.input }
output "known_untaken" { value = false ? local.a : "x" }
output "known_converted" { value = true ? 1 : "x" }
output "known_sibling" { value = local.map.second }
output "known_keys" { value = keys(local.map) }
output "known_length" { value = length([local.a, local.b]) }
output "known_lookup" { value = lookup(local.map, "second", "d") }
output "known_lookup_default" { value = lookup(local.map, "third", "d") }
output "known_lookup_unknown_default" { value = lookup(local.map, "second", local.b) }
output "known_merge" { value = keys(merge(local.map, { third = local.b })) }
output "known_merge_wins" { value = merge(local.map, { first = "over" }) }
output "known_merge_expanded" { value = keys(merge([local.map, { third = local.b }]...)) }
output "known_concat" { value = length(concat([local.a], ["x", local.b])) }
output "known_zipmap" { value = keys(zipmap(["k", "l"], [local.a, local.b])) }
output "known_element" { value = element([local.a, "y"], 3) }
output "known_slice" { value = slice([local.a, "y", "z"], 1, 3) }
output "known_reverse" { value = reverse([local.a, "y"])[0] }
output "known_flatten" { value = length(flatten([[local.a], ["x", [local.b]]])) }
output "known_flatten_objects" { value = [for o in flatten([[{ k = "1", v = local.list }]]) : o.k] }
output "known_values" { value = values(local.map)[1] }
output "known_for_keys" { value = keys({ for k, v in local.map : upper(k) => v }) }
output "known_for_filter" { value = [for k, v in local.map : v if k == "second"] }
output "known_for_group" { value = keys({ for k, v in local.map : "g" => v... }) }
output "known_splat" { value = [{ n = "x", id = local.a }][*].n }
output "known_try_absent" { value = try(local.map.third, "fallback") }
output "known_can_absent" { value = can(local.map.third) }
output "known_not_null" { value = local.map == null }
output "known_and" { value = false && local.a == "x" }
output "known_or" { value = local.a == "x" || true }
output "known_coalesce" { value = coalesce("x", local.a) }
output "known_coalesce_untyped" { value = coalesce("x", try(local.a, "y")) }
output "known_coalescelist_untyped" { value = coalescelist(["x"], local.list) }
output "known_tolist" { value = length(tolist([local.a, "x"])) }
output "known_tomap" { value = keys(tomap(local.map)) }
output "known_setproduct" { value = length(setproduct(["x", "y"], [local.a])) }
output "known_one_in_set" { value = length(toset([local.a])) }
output "known_template" { value = templatefile("name.tftpl", { name = "n", items = ["1", "2"], unused = local.a }) }
output "known_template_for" { value = "%{for k, v in local.map}${k}%{endfor}" }
output "known_sensitive" { value = nonsensitive(sensitive("x")) }
output "known_variable_list" { value = module.echo.all.list[1] }
output "known_variable_optional" { value = module.echo.all.map.k.size }
output "known_variable_not_nullable" { value = module.echo.all.nothing }
output "known_variable_set_of_objects" { value = sort([for o in module.echo.all.objects : o.name]) }
output "a_key" { value = { (local.a) = 1 } }
output "a_index" { value = { x = 1 }[local.a] }
output "a_not" { value = !(local.a == "x") }
output "a_template" { value = "pre-${local.a}" }
output "a_template_if" { value = "%{if local.a == "x"}y%{endif}" }
output "a_templatefile" { value = templatefile("name.tftpl", { name = local.a, items = [], unused = local.b }) }
output "a_condition" { value = length(local.a == "x" ? [local.b] : []) }
output "a_filter" { value = keys({ for k, v in { p = local.b } : k => v if local.a != "x" }) }
output "a_for_key" { value = keys({ for v in [local.a] : v => local.b }) }
output "a_try" { value = keys(try(local.map, {})) }
output "a_can" { value = can(local.map.first) }
output "a_lookup" { value = lookup(local.map, "first", "d") }
output "a_lookup_key" { value = lookup({ x = 1 }, local.a, 2) }
output "a_zipmap" { value = keys(zipmap([local.a], [local.b])) }
output "a_set" { value = length(toset([local.a, "x"])) }
output "a_set_to_list" { value = length(tolist(toset([local.a, "x"]))) }
output "known_sort_length" { value = length(sort([local.a, "x"])) }
output "a_sort_element" { value = sort([local.a, "x"])[1] }
output "a_sort_set" { value = length(sort(toset([local.a, "x"]))) }
output "b_sort_unknown_list" { value = length(sort(split(",", local.b))) }
output "a_compact" { value = length(compact([local.a, "x"])) }
output "a_distinct" { value = length(distinct([local.a, "x"])) }
output "a_join" { value = join(",", [local.a, "x"]) }
output "a_jsonencode" { value = jsonencode(local.map) }
output "a_coalesce" { value = coalesce(null, local.a, "x") }
output "a_coalesce_id" { value = coalesce(local.a, local.b) }
output "a_coalesce_text" { value = coalesce("${terraform_data.a.output}-x", local.b) }
output "ab_coalesce_maybe_empty" { value = coalesce(terraform_data.a.output, local.b) }
output "ab_coalescelist_maybe_empty" { value = coalescelist(coalesce(local.list, []), [local.a]) }
output "a_contains" { value = contains([local.a], "x") }
output "a_one" { value = one([local.a]) }
output "a_variable_set" { value = length(module.echo.all.set) }
output "a_output" { value = terraform_data.a.output }
output "b_for" { value = [for item in local.list : "x"] }
output "b_expanded" { value = format("%s%s", local.list...) }
output "b_concat" { value = concat(local.list, ["x"])[0] }
output "b_flatten" { value = length(flatten([local.list, ["x"]])) }
output "b_merge" { value = keys(merge({ for item in local.list : item => 1 }, local.map)) }
output "b_template_for" { value = "%{for item in local.list}${item}%{endfor}" }
output "b_variable_map" { value = module.echo.all.map.k.id }
output "ab_both" { value = "${local.a}${local.b}" }
output "ab_branches" { value = local.a == "x" ? local.b : "y" }
output "ab_elements" { value = [for item in local.list : local.a] }
output "known_id_not_null" { value = local.a != null }
output "known_template_not_null" { value = "${local.a}-x" == null }
output "known_template_prefix" { value = "pre-${local.a}" != "" }
output "known_prefix_through_variable" { value = module.refined.all.nothing != "" }
output "a_prefix_that_matches" { value = "pre-${local.a}" == "pre-x" }
output "a_prefix_too_short" { value = "p${local.a}" == "" }
output "a_no_prefix" { value = "${local.a}-x" != "" }
output "a_output_may_be_null" { value = terraform_data.a.output != null }
output "known_chunklist" { value = chunklist([local.a, "y", "z"], 2)[1] }
