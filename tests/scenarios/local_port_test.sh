#!/usr/bin/env bash
# Local ports that cannot send every kind of MAD. They are files that stand in for the kernel's.

# adapter NAME GUID_DIGITS CAPABILITY_MASK: makes a device with one active port.
adapter() {
  local device=class/infiniband/$1 guid=0002:c903:0000:$2 entry
  mkdir -p "$device"/ports/1/{gids,pkeys}
  for entry in 'node_type=1: CA' fw_ver=1 hw_rev=0 hca_type=MT4131 "node_guid=$guid" "sys_image_guid=$guid" \
    ports/1/{lid=0x1,lid_mask_count=0,sm_lid=0x1,sm_sl=0,'state=4: ACTIVE','phys_state=5: LinkUp',rate=800} \
    ports/1/{"cap_mask=$3",link_layer=InfiniBand,"gids/0=fe80:0000:0000:0000:$guid",pkeys/0=0xffff}; do
    echo "${entry#*=}" >"$device/${entry%%=*}"
  done
}

# is_refused DEVICE PATTERN: `inspect` sees only the devices that `adapter` has made.
is_refused() {
  unshare --map-root-user --mount true || skip 'mount namespaces are not allowed here'
  echo "fabric: {kind: hardware, device: $1, port: 1}" >site.yaml
  exits 2 unshare --map-root-user --mount sh -ec 'mount --bind class /sys/class; exec ibccsweep inspect site.yaml'
  has err "$2"
}

test_an_xdr_port_with_planes_is_refused_by_name() {
  adapter mlx5_0 0010 0xa751ec48
  adapter smi0 0010 0xa751e848
  adapter mlx5_1 0020 0xa751ec48
  adapter mlx5_2 0030 0xa751e848
  is_refused mlx5_0 'mlx5_0 port 1 is an XDR port with planes, .* smi0'
  is_refused smi0 'smi0 port 1 is an XDR port with planes, .* mlx5_0'
  is_refused mlx5_1 'mlx5_1 port 1 takes no subnet MADs'
  # An ordinary port gets as far as its device file, which does not exist.
  is_refused mlx5_2 'cannot open mlx5_2 port 1'
}
