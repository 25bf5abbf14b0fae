# Start it on every machine, with --main_process_ip and that machine's --machine_rank.
# output_dir must be on a file system that all of them share.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16  # fp16 for GPUs older than Ampere
num_machines: 2
num_processes: 16  # one for each GPU of all the machines
main_process_port: 29500
rdzv_backend: static
same_network: true
