package bench

import "fmt"

// Chain passes one unknown id through the given number of locals to a
// for_each. It needs two stages.
func Chain(length int) Files {
	f := Files{}
	f.printf("main.tf", "resource \"terraform_data\" \"first\" {}\n\nlocals {\n  link0 = terraform_data.first.id\n")
	for i := 1; i < length; i++ {
		f.printf("main.tf", "  link%d = lower(local.link%d)\n", i, i-1)
	}

	f.printf("main.tf", "}\n\nresource \"terraform_data\" \"last\" {\n  for_each = toset([local.link%d])\n}\n",
		length-1)

	return f
}

// diamondsPerLevel makes a level cost enough to be seen beside the start of a process.
const diamondsPerLevel = 50

// Diamonds nests modules to the given depth, and passes one unknown id down
// and up again to a for_each. On each level the value splits and joins many
// times, so that the paths double where the blocks only add up. It needs two stages.
func Diamonds(depth int) Files {
	f := Files{}
	f.printf("main.tf", diamondRoot)
	for level := 1; level <= depth; level++ {
		path := fmt.Sprintf("level%d/main.tf", level)
		f.printf(path,
			"variable \"left\" {}\nvariable \"right\" {}\n\nlocals {\n  join0 = coalesce(var.left, var.right)\n")
		for d := 1; d <= diamondsPerLevel; d++ {
			f.printf(path, diamond, d, d-1)
		}

		f.printf(path, "}\n")
		result := fmt.Sprintf("local.join%d", diamondsPerLevel)
		if level < depth {
			f.printf(path, diamondCall, level+1, result)
			result = "coalesce(module.next.left, module.next.right)"
		}

		f.printf(path, diamondOutputs, result)
	}

	return f
}

const diamondRoot = `resource "terraform_data" "first" {}

module "next" {
  source = "./level1"
  left   = terraform_data.first.id
  right  = terraform_data.first.id
}

resource "terraform_data" "last" {
  for_each = toset([module.next.left, module.next.right])
}
`

const diamond = `  left%[1]d  = lower(local.join%[2]d)
  right%[1]d = upper(local.join%[2]d)
  join%[1]d  = coalesce(local.left%[1]d, local.right%[1]d)
`

const diamondCall = `
module "next" {
  source = "../level%d"
  left   = %[2]s
  right  = %[2]s
}
`

const diamondOutputs = `
output "left" {
  value = %[1]s
}

output "right" {
  value = %[1]s
}
`

// Wide has a first stage with the given number of targets, none of which
// implies another, and each of which is about 70 characters long. From 2,000 on they
// exceed the 128 kB that Linux allows a single argument, such as a make recipe.
func Wide(targets int) Files {
	f := Files{}
	f.printf("last.tf", "resource \"terraform_data\" \"last\" {\n  for_each = toset([sha1(join(\",\", [\n")
	for i := range targets {
		name := fmt.Sprintf("a_supplier_with_a_name_as_long_as_a_real_address_%06d", i)
		f.printf("main.tf", "resource \"terraform_data\" %q {}\n", name)
		f.printf("last.tf", "    terraform_data.%s.id,\n", name)
	}

	f.printf("last.tf", "  ]))])\n}\n")

	return f
}
