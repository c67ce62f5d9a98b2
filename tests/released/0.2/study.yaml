format: 2
slug: single
title: Can you spot a deepfake?
summary: Say how sure you are that each video is real or fake.
contact: ''
admits_organic: false
quota: null
idle_minutes: 30
lab_mode: false
shuts_out: []
recruiter: prolific
id_parameter: ''
exit_finished: DONE
exit_declined: ''
exit_screened_out: ''
exit_incompatible: ''
payment: '2.00'
bonus_percent: 20
bonus_top_percent: 10
set: samples
seed: 2079478147
language: en
primary_sample: passed_check
min_screen_px: 0
consent: |-
  You will see videos and judge whether each is real or a deepfake: one in which software
  has changed someone's face. You may also be asked to write about a memory, which could be an unpleasant one.

  We store your answers, how long they took and how the videos were shown. We do not store your IP address.
  Answers may be published, without anything that identifies you.

  You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your answers.
debrief: |-
  This study asks how well people tell real videos from deepfakes. If you were shown a model's predictions,
  it also asks whether they help.

  Some videos were turned upside down, split or partly covered, whether they were real or fake. That disturbs
  the way we normally take in a face as a whole, and shows how much people rely on it.

  If you wrote about a memory, chance decided whether it was an angry or an everyday one. We compare the two
  groups to learn whether anger changes what people believe.
exit_sessions: {}
bonuses: []
phrases: {}
analyses:
- name: transforms
  title: Disrupting the face lowers the accuracy of first answers
  formula: accuracy ~ transform | stimulus
  family: linear
- name: anger
  title: Anger lowers accuracy on real videos
  formula: accuracy ~ arm_emotion | stimulus
  family: linear
  where: is_fake == 0
factors:
- name: emotion
  cohort: recruited
  arms:
  - name: control
    weight: 1
  - name: anger
    weight: 1
steps:
- name: pledge
  kind: questionnaire
  cohort: recruited
  title: Will you give this study your full attention?
  text: Our results depend on careful answers.
  ask:
  - name: pledge
    kind: choice
    required: true
    options:
    - yes = Yes, I will
    - no = No, I cannot promise that
    is_pledge: true
- name: control_writing
  kind: questionnaire
  cohort: everyone
  arms:
  - emotion=control
  title: Describe an ordinary morning
  text: |-
    Think of a recent morning on which nothing special happened. Write down what you did, step by step,
    in enough detail that a reader could picture it. Please leave out anyone's name.
  ask:
  - name: control_writing
    kind: text
    required: true
    min_characters: 1
    lines: 8
- name: anger_writing
  kind: questionnaire
  cohort: everyone
  arms:
  - emotion=anger
  title: Describe something that makes you angry
  text: |-
    Think of something that happened to you and still makes you angry. Write down what happened and how it
    felt, in enough detail that a reader would be angry too. Please leave out anyone's name.
  ask:
  - name: anger_writing
    kind: text
    required: true
    min_characters: 1
    lines: 8
- name: anger_rating
  kind: questionnaire
  cohort: recruited
  title: How angry do you feel right now?
  ask:
  - name: anger_rating
    kind: choice
    required: true
    options:
    - 1 = Not at all
    - '2'
    - '3'
    - '4'
    - '5'
    - '6'
    - '7'
    - '8'
    - '9'
    - 10 = Extremely
- name: instructions
  kind: page
  cohort: everyone
  title: How it works
  text: |-
    Look at each video, then move the slider to say how confident you are that it is, or is not, a deepfake.

    Some videos are upside down, split in two, or have a bar over the eyes. We did that to real videos and
    deepfakes alike, so it is no clue.
  states_share: true
  shows_examples: true
- name: trials
  kind: block
  cohort: everyone
  layout: single
  partner: original
  count: 2
  extra_count: 40
  share_of_fakes: 50
  tells_share: true
  transforms:
    none: 3
    inversion: 1
    misalignment: 1
    occlusion: 1
  has_check: true
  scored: true
  feedback: true
  model: advisor
  sound: true
  screens:
  - name: judge
    is_shown: true
    advice: none
    advice_for: shown
    ask:
    - name: verdict
      kind: slider
  - name: update
    is_shown: true
    advice: percent
    advice_for: shown
    ask:
    - name: updated
      kind: slider
pictures: {}
